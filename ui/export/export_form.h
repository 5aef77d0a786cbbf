#pragma once

#include "models/export/export_request.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace twinbench {

class CheckList;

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
    Result<FigureSlice> slice() const;

    ExportSubject m_subject;
    ExportKind m_kind;
    QStringList m_rowIds;
    QFormLayout* m_form;
    QComboBox *m_chart, *m_table, *m_figure, *m_figures, *m_across, *m_mode, *m_down, *m_ratio, *m_timeUnit;
    QComboBox *m_size, *m_theme, *m_format, *m_scale;
    QSpinBox* m_streams;
    QLineEdit *m_tiers, *m_title;
    QPlainTextEdit *m_notes, *m_footer;
    CheckList *m_rows, *m_columns;
    QCheckBox *m_decimalComma, *m_anonymize;
};

} // namespace twinbench
