#pragma once

#include "models/export/export_request.h"
#include "models/figures/picture.h"

#include <QSet>
#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace twinbench {

class CheckList;
class HeadingFields;

/// What an export is made from.
enum class ExportSubject {
    Session,
    Comparison,
    /// The chart or table of a view, as it stands.
    View,
};

/// The fields of an `ExportRequest`. It shows only those that apply to the chosen kind of export.
class ExportForm : public QWidget {
    Q_OBJECT

public:
    ExportForm(ExportSubject subject, const ExportRequest& initial);

    void setKind(ExportKind kind);
    void setFormat(FileFormat format);
    /// The form shows `names`, and puts the matching `ids` into the request. In the export of a view, the names can be
    /// edited.
    void setRows(const QStringList& names, const QStringList& ids);
    /// Those that the sessions have to offer.
    void setMetrics(const QList<Metric>& metrics);
    void setTags(const QStringList& tags);
    /// What the picture says of itself, for the analyst to edit.
    void setAutomaticHeadings(const PictureHeadings& headings);
    void setColumns(const QStringList& columns);
    void setFooter(const QString& footer);

    Result<ExportRequest> request() const;
    bool anonymizes() const;
    QStringList rowNames() const;
    QString footer() const;

signals:
    void changed();

private:
    template <class Widget>
    Widget* addField(const QString& label, Widget* field);
    QComboBox* addChoice(const QString& label, const QStringList& titles, int current);
    void addContentFields(const ExportRequest& initial);
    void addFileFields(const ExportRequest& initial);
    void updateFields();
    bool applies(const QWidget* field) const { return m_applying.contains(field); }
    Result<FigureSlice> slice() const;
    Result<Figure> figure() const;

    ExportSubject m_subject;
    ExportKind m_kind;
    /// What the form has no field for is passed on from here.
    Figure m_initial;
    QStringList m_rowIds;
    /// The fields that bear on the chosen kind of export. The others are ignored, whatever they still hold.
    QSet<const QWidget*> m_applying;
    HeadingFields* m_headings;
    QFormLayout* m_form;
    QComboBox *m_chart, *m_table, *m_figure, *m_figures, *m_across, *m_mode, *m_down, *m_ratio, *m_timeUnit, *m_against,
        *m_panels;
    QComboBox *m_size, *m_theme, *m_format, *m_scale;
    QSpinBox* m_streams;
    QLineEdit* m_tiers;
    QPlainTextEdit *m_notes, *m_footer;
    CheckList *m_rows, *m_columns;
    QCheckBox *m_changesContent, *m_appendix, *m_decimalComma, *m_anonymize;
};

} // namespace twinbench
