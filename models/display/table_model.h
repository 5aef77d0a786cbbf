#pragma once

#include "models/display/table.h"

#include <QAbstractTableModel>

namespace twinbench {

/// A `Table` for item views. It sorts figures as numbers, and unknown values last.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the chosen order. An equal table changes nothing, so a selection survives it.
    void setTable(Table table);
    const Table& table() const { return m_table; }
    /// Where a shown row lies in the table that was set, and the reverse.
    int sourceRow(int shownRow) const { return m_order.at(shownRow); }
    int shownRow(int sourceRow) const;
    /// The rows in the order shown.
    Table sorted() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// Column -1 restores the table's own order.
    void sort(int column, Qt::SortOrder order) override;

private:
    void arrange();
    QVariant alignmentOf(int column) const;

    Table m_table;
    std::vector<int> m_order;
    std::vector<bool> m_numeric;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace twinbench
