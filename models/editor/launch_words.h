#pragma once

#include "models/schedule/run_cost.h"

namespace twinbench {

/// "3 trials a cell", or "5 launches in turn, 3 trials in each".
QString repeatsText(const Plan& plan);

/// The same, and then what each trial of the shown mode sends, as a sentence.
QString trialsText(const Plan& plan, Mode shown);

/// The cost's summary. Where no time is known, the loads alone, if launches make them many.
QString costText(const RunCost& cost);

} // namespace twinbench
