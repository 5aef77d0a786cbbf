#pragma once

#include "models/analysis/row_result.h"
#include "models/plan/plan.h"

namespace twinbench {

/// The plan's trials, counted in rounds. Retries and the trials of cells that were left out do not count.
struct RoundCount {
    int roundsDone = 0;
    int roundsPlanned = 0;
};

/// Zero for a cell that is not planned, or was left out.
int trialsLeftOf(const Plan& plan, const RowSpec& row, const CellResult& cell);

RoundCount roundCountOf(const Plan& plan, const RowResult& row);

} // namespace twinbench
