#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// What `--fail-below` makes of a comparison.
struct GateResult {
    /// Ordered by precedence.
    enum class Outcome { Passes, CannotJudge, Trips };

    Outcome outcome = Outcome::Passes;
    /// Why, and what it could not see. A sentence each.
    QStringList notes;
    /// No cell has repeated trials on both sides.
    bool hasNothingToJudge = false;
};

/// It trips if b is shown to be below `share` of a's speed in some cell or overall, lacks a cell that a measured, or
/// failed in a launch.
GateResult applyGate(const SessionComparison& comparison, double share);

/// The cells in which b is shown to be below `share` of a's speed, whether or not their verdict was withheld.
std::vector<const CellRatio*> cellsShownBelow(const SessionComparison& comparison, double share);

} // namespace twinbench
