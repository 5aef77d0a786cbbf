#pragma once

#include "models/editor/grid_cell.h"
#include "models/editor/sweep_selection.h"

#include <QAbstractTableModel>

namespace twinbench {

/// A line of the grid: one row, or all rows of a folded model.
struct GridLine {
    QList<RowSpec> rows;
    QString model;
    QString quant;
    QString setup;
    /// On the first line of a model, the number of its lines; on the others, 0.
    int linesOfModel = 0;
    /// It is the first line of a model that has results in several rows.
    bool canFold = false;

    bool isFolded() const { return rows.size() > 1; }
};

/// The rows in view as a grid: three columns of labels, then one for each tier and number of streams. It announces only
/// the cells that changed.
class GridModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { ModelColumn, QuantColumn, SetupColumn, FirstTierColumn };

    explicit GridModel(SweepSelection& selection, QObject* parent = nullptr);

    const GridLine& lineAt(int line) const { return m_lines[line]; }
    /// Null in the label columns.
    const GridCell* cellAt(const QModelIndex& index) const;
    /// Absent there too, and in a folded model.
    std::optional<CellKey> keyAt(const QModelIndex& index) const;
    std::optional<int> tierAt(int column) const;
    /// -1 if the row is not in view.
    int lineOf(const QString& rowKey) const;
    QModelIndex indexOf(const CellKey& cell) const;
    bool isEditable() const { return m_document.isEditable(); }
    bool hasStreamColumns() const;
    bool hasDetails() const;
    bool hasFolds() const;
    /// Whether any cell can be ticked or unticked now.
    bool hasBoxes() const;
    QModelIndexList columnCells(int column) const;
    /// The cells among these, each once. A label stands for its whole line.
    QModelIndexList cellsAmong(const QModelIndexList& indexes) const;
    /// The rows and tiers of those cells, each once.
    QList<GridSpot> spotsAmong(const QModelIndexList& indexes) const;
    /// Absent if none of them has a box.
    std::optional<Qt::CheckState> ticksOf(const QModelIndexList& indexes) const;
    /// Unticks the boxes among these if all are ticked, else ticks them.
    void toggle(const QModelIndexList& indexes);
    /// The rows of those lines under a header, separated by tabs: for a spreadsheet, or to paste into another plan.
    QString linesAsText(const QList<int>& lines) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    /// `Qt::AccessibleDescriptionRole` holds the tooltip, as plain text.
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QList<GridLine> linesInView() const;
    QString describeLine(const GridLine& line) const;
    void refresh();
    void showProgress();
    void setCells(std::vector<GridCell> cells);
    void markRunning(std::vector<GridCell>& cells) const;

    SweepSelection& m_selection;
    SweepDocument& m_document;
    QList<GridLine> m_lines;
    QList<GridColumn> m_columns;
    std::vector<GridCell> m_cells;
    SweepDocument::Slice m_slice;
};

} // namespace twinbench
