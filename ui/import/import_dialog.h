#pragma once

#include "models/display/table.h"
#include "models/import/import.h"
#include "ui/dialogs/form_dialog.h"

class QCheckBox;
class QComboBox;
class QPlainTextEdit;
class QTableWidget;

namespace twinbench {

class Banner;
class TableView;

/// Previews the session that an import would give. The analyst can fill in missing names, and say what each column
/// holds.
class ImportDialog : public FormDialog {
    Q_OBJECT

public:
    ImportDialog(QWidget* parent, const QString& source);

    /// The analyst's choices. The caller fills in `ImportOptions::now`.
    Result<ImportOptions> options() const;
    void showPreview(const Import& imported, Table preview);
    void showProblem(const Error& problem);
    /// Offers to join the figures of quality to that session, in place of making a new one. Empty: no offer.
    void offerJoin(const QString& sessionName, bool byDefault);
    bool joins() const;

signals:
    void optionsChanged();

private:
    QWidget* nameFields();
    void showReport(const Import& imported);
    void showColumns(const QList<ImportColumn>& columns);

    QString m_source;
    QMap<QString, ColumnRole> m_roles;
    QStringList m_columnNames;
    QLineEdit* m_title;
    QLineEdit* m_credit;
    QLineEdit* m_machine;
    QLineEdit* m_server;
    QLineEdit* m_model;
    QLineEdit* m_context;
    QCheckBox* m_join;
    QComboBox* m_decimalMark;
    QTableWidget* m_columns;
    QWidget* m_mapping;
    TableView* m_preview;
    Banner* m_report;
    QPlainTextEdit* m_restOfReport;
};

} // namespace twinbench
