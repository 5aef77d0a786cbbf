#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Fills in a cell's counts, figures and findings from its judged rounds.
void poolCell(CellResult& cell);

} // namespace twinbench
