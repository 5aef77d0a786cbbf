#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Pools the row's passes depth by depth, names their cliffs, and holds them against their checks. An imported row's
/// curve is its one-pass cells. Cells that an ordinary trial contradicts are marked, so they must be pooled first.
void deriveCurve(RowResult& row);

} // namespace twinbench
