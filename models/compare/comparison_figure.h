#pragma once

#include "models/compare/side_by_side.h"
#include "models/display/bar_spec.h"
#include "models/display/chart_spec.h"

#include <variant>

namespace twinbench {

/// Which rows the figure of a comparison shows.
enum class ComparedScope {
    /// A panel for each model, in which each side has its hue.
    AllModels,
    /// A panel for each side, with the selected model's quants on their ramp.
    OneModel,
    /// A line for each side.
    OneRow,
};

struct ComparedFigure {
    Mode mode = baselineMode;
    Metric metric = Metric::Decode;
    ComparedScope scope = ComparedScope::AllModels;
    /// The selected row, as an index into those of the shown comparison.
    int row = 0;
};

/// The widest scope whose lines can still be told apart.
ComparedScope readableScope(const SideBySide& sides);

/// Curves by context, or bars if there is only one. A point that the shown comparison covers has its `cellPayload`.
std::variant<ChartSpec, BarSpec> comparisonFigure(const SideBySide& sides, const ComparedFigure& figure);

} // namespace twinbench
