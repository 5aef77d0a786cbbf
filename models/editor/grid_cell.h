#pragma once

#include "models/editor/readiness.h"

namespace twinbench {

/// How one spot of the grid looks.
struct GridCell {
    enum class Kind { Open, Blocked, Measured, Skipped, Failed };
    enum class Mark { None, Proven, Unproven, Flagged };

    Kind kind = Kind::Open;
    bool ticked = false;
    /// It has a result, and more trials are planned.
    bool awaitsMore = false;
    bool running = false;
    /// In an imported session nothing can be planned.
    bool locked = false;
    Mark mark = Mark::None;
    /// The cell has a finding and its cache state is unproven too, so both marks are drawn.
    bool alsoUnproven = false;
    /// The figure, a forecast, or in brief why there is none.
    QString text;
    std::optional<double> value;
    /// From 0 for the grid's least value to 1 for its greatest.
    std::optional<double> heat;
    /// From 0 to 1, while a server that reports it reads the prompt.
    std::optional<double> prefillShare;

    /// A cell that has a result shows no check box.
    bool hasBox() const { return !locked && (kind == Kind::Open || kind == Kind::Blocked); }
    bool operator==(const GridCell&) const = default;
};

/// The cells of the document's rows and tiers under its slice, row by row. None is running.
std::vector<GridCell> gridCellsOf(const SweepDocument& document);

/// The cell in sentences, for tooltips and screen readers.
QString describeCell(const SweepDocument& document, const RowSpec& row, int tier, const GridCell& cell);

} // namespace twinbench
