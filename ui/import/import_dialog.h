#pragma once

#include "models/display/table.h"
#include "models/import/import.h"
#include "ui/dialogs/form_dialog.h"

class QComboBox;
class QTableWidget;

namespace twinbench {

class Banner;
class TableView;

/// Shows what a file would become, and lets the analyst name what it lacks and say what its columns hold.
class ImportDialog : public FormDialog {
    Q_OBJECT

public:
    ImportDialog(QWidget* parent, const QString& source);

    /// As the analyst has chosen them, without the time.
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
