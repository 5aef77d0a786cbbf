#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

/// The first thing that keeps a plan from running, by field name. Plans from files, flags and the grid all pass here.
Result<> checkPlan(const Plan& plan);

} // namespace twinbench
