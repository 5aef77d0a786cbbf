#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// What one play of the cell will take if the cache works, from the speeds at the length where it starts. None for a
/// trace, whose turns the plan does not know.
std::optional<double> expectedPlaySeconds(const Plan& plan, const CellKey& cell, double ttftMs,
                                          std::optional<double> decodeTps);

} // namespace twinbench
