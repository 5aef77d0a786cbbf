#pragma once

#include "models/display/table_model.h"

#include <QTableView>

namespace twinbench {

/// Shows a `Table`: sorts by a click on a header, copies for a spreadsheet and exports from its context menu.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(QWidget* parent = nullptr);

    void setTable(Table table);
    const Table& table() const { return m_model->table(); }
    /// Shown while there is no row.
    void setEmptyHint(const QString& hint);
    /// The last column takes the room that is left, and its sentences wrap in it.
    void wrapLastColumn();
    /// Rows are counted as in the table that was set, whatever the order shown. -1 is none.
    int currentSourceRow() const;
    /// Emits no `rowChosen`.
    void selectSourceRow(int row);

    /// The selected rows, or all, under their header and separated by tabs.
    void copy() const;

signals:
    /// By a click or the arrow keys.
    void rowChosen(int sourceRow);
    /// By a double click or Return.
    void rowActivated(int sourceRow);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void fitColumns();
    void fitRows();

    TableModel* m_model;
    QString m_emptyHint;
    bool m_quiet = false;
};

} // namespace twinbench
