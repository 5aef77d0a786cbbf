#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Holds the row's passes against its ordinary trials, their first steps against the same steps at the end, and each
/// step against its neighbours. It fills in the curve's checks, and marks the cells and points that are in doubt.
void checkPasses(RowResult& row);

/// How long a trial's server took for the prompt: by its own timer, if it has one. After a long prompt, the next
/// request can wait while the server saves its cache, which says nothing of the machine's speed.
std::optional<double> promptMsOf(const TrialResult& trial);

} // namespace twinbench
