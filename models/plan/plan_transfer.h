#pragma once

#include "models/plan/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace twinbench {

/// The plan with the API keys in its arguments and environments, for the machine that is to run it. Never store it.
nlohmann::ordered_json planToJsonWithKeys(const Plan& plan);

} // namespace twinbench
