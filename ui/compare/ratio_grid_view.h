#pragma once

#include "models/compare/comparison_tables.h"
#include "ui/tables/table_view.h"

namespace twinbench {

/// Rows by tiers, each cell tinted by its verdict, and flagged if something disturbed its figures.
class RatioGridView : public TableView {
    Q_OBJECT

public:
    explicit RatioGridView(QWidget* parent = nullptr);

    /// Keeps the selected cell if it is still there, and else selects the first that differs.
    void setGrid(RatioGrid grid);
    /// Null for a place that holds no cell.
    const CellRatio* cellAt(const QModelIndex& index) const;
    const CellRatio* currentCell() const { return cellAt(currentIndex()); }
    /// The comparison's row on the current line, also where the current place holds no cell. -1 if there is none.
    int currentComparedRow() const;
    /// Selects the cell that a chart point's `cellPayload` names. False if there is no such cell.
    bool selectCell(const QVariant& payload);

signals:
    void cellChosen();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    /// Gives the phrases two lines where one would push tiers out of sight.
    void fitPhrases();
    bool selectFirst(const std::function<bool(const CellRatio&)>& matches);

    RatioGrid m_grid;
};

} // namespace twinbench
