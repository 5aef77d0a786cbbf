#pragma once

#include "models/editor/grid_cell.h"

#include <QAbstractTableModel>

namespace twinbench {

/// The document as a grid: three columns of labels, then a column a tier. It announces only the cells that changed.
class GridModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { ModelColumn, QuantColumn, SetupColumn, FirstTierColumn };

    explicit GridModel(SweepDocument& document, QObject* parent = nullptr);

    /// Null or absent in the label columns.
    const GridCell* cellAt(const QModelIndex& index) const;
    std::optional<GridSpot> spotAt(const QModelIndex& index) const;
    QModelIndex indexOf(const GridSpot& spot) const;
    RowSpec rowAt(int row) const { return m_rows.value(row); }
    bool isEditable() const { return m_document.isEditable(); }
    QModelIndexList columnCells(int column) const;
    /// The cells among these, each once. A label stands for its whole row.
    QModelIndexList cellsAmong(const QModelIndexList& indexes) const;
    /// Absent if none of them has a box.
    std::optional<Qt::CheckState> ticksOf(const QModelIndexList& indexes) const;
    /// Unticks the boxes among these if all are ticked, else ticks them.
    void toggle(const QModelIndexList& indexes);
    /// Those rows under a header, separated by tabs: for a spreadsheet, or to paste into another plan.
    QString rowsAsText(const QList<int>& rows) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    /// `Qt::AccessibleDescriptionRole` holds the tooltip, as plain text.
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void refresh();
    void showProgress();
    void setCells(std::vector<GridCell> cells);
    void markRunning(std::vector<GridCell>& cells) const;

    SweepDocument& m_document;
    QList<RowSpec> m_rows;
    QList<QStringList> m_labels;
    QList<int> m_tiers;
    std::vector<GridCell> m_cells;
};

} // namespace twinbench
