#pragma once

#include "models/editor/readiness.h"

namespace twinbench {

/// A column of figures.
struct GridColumn {
    int tier = 0;
    int streams = 1;

    bool operator==(const GridColumn&) const = default;
};

/// How one cell of the grid looks.
struct GridCell {
    enum class Kind { Open, Blocked, Measured, Skipped, Failed };
    /// What holds for every cell is a warning of the session, and marks none.
    enum class Mark { None, Unproven, Flagged };

    Kind kind = Kind::Open;
    bool ticked = false;
    /// It has a result, and more trials are planned.
    bool awaitsMore = false;
    bool running = false;
    /// Nothing can be planned in an imported session, or in a folded model.
    bool locked = false;
    Mark mark = Mark::None;
    /// The figure, a forecast, or in brief why there is none.
    QString text;
    /// A second line, for several streams: the slow end of the waits, and whether they queued.
    QString detail;
    std::optional<double> value;
    /// From 0 for the worst value of its model to 1 for the best.
    std::optional<double> heat;
    /// From 0 to 1, while a server that reports it reads the prompt.
    std::optional<double> prefillShare;

    /// A cell that has a result shows no check box.
    bool hasBox() const { return !locked && (kind == Kind::Open || kind == Kind::Blocked); }
    bool operator==(const GridCell&) const = default;
};

/// Each tier, once for each number of streams.
QList<GridColumn> gridColumnsOf(const SweepDocument& document);

/// The cells of these rows under the document's slice, by the row's key. None is running.
QHash<QString, QList<GridCell>> gridCellsOf(const SweepDocument& document, const QList<RowSpec>& rows,
                                            const QList<GridColumn>& columns);

/// One cell in place of those of a folded model: the range of their figures.
GridCell foldedCell(const QList<GridCell>& cells);

/// The cell in sentences, for tooltips and screen readers.
QString describeCell(const SweepDocument& document, const RowSpec& row, const CellKey& key, const GridCell& cell);

} // namespace twinbench
