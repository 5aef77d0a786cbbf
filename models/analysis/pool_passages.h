#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Gives a cell of quality its figures, findings and progress. Its skip must be set.
void poolPassages(CellResult& cell);

/// Whether this reason for leaving out a cell of quality holds for the row's other tiers too, and voids what it scored.
bool refusesScoring(FindingCode code);

} // namespace twinbench
