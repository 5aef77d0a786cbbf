#pragma once

#include "models/schedule/run_cost.h"

namespace twinbench {

/// "3 trials a cell", or "5 launches in turn, 3 trials in each".
QString repeatsText(const Plan& plan);

/// The cost's summary. Where no time is known, the loads alone, if launches make them many.
QString costText(const RunCost& cost);

} // namespace twinbench
