#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Pools the row's passes depth by depth, names their cliffs, and holds them against their checks. An imported row's
/// curve is its one-pass cells. Cells that an ordinary trial contradicts are marked, so they must be pooled first.
void deriveCurve(RowResult& row);

/// How long a round's server took for the prompt: by its own timer, if it has one. After a long prompt, the next
/// request can wait while the server saves its cache, which says nothing of the machine's speed.
std::optional<double> promptMsOf(const TrialResult& trial);

} // namespace twinbench
