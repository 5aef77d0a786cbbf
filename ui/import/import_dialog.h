#pragma once

#include "models/display/table.h"
#include "models/import/import.h"
#include "ui/dialogs/form_dialog.h"

class QComboBox;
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
    ImportOptions options() const;
    void showPreview(const Import& imported, Table preview);

signals:
    void optionsChanged();

private:
    void showColumns(const QList<ImportColumn>& columns);

    QString m_source;
    QMap<QString, ColumnRole> m_roles;
    QLineEdit* m_machine;
    QLineEdit* m_model;
    QComboBox* m_decimalMark;
    QTableWidget* m_columns;
    QWidget* m_mapping;
    TableView* m_preview;
    Banner* m_report;
};

} // namespace twinbench
