#pragma once

#include "models/compare/comparison_tables.h"
#include "ui/tables/table_view.h"

namespace twinbench {

/// Rows by tiers, each cell tinted by its verdict.
class RatioGridView : public TableView {
    Q_OBJECT

public:
    explicit RatioGridView(QWidget* parent = nullptr);

    /// Keeps the selected cell if it is still there, and else selects the first that differs.
    void setGrid(RatioGrid grid);
    /// Null for a place that holds no cell.
    const CellRatio* cellAt(const QModelIndex& index) const;
    const CellRatio* currentCell() const { return cellAt(currentIndex()); }
    /// Selects the cell that a chart point's `cellPayload` names. False if there is no such cell.
    bool selectCell(const QVariant& payload);

signals:
    void cellChosen();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    bool selectFirst(const std::function<bool(const CellRatio&)>& matches);

    RatioGrid m_grid;
};

} // namespace twinbench
