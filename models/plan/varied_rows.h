#pragma once

#include "models/plan/variations.h"

namespace twinbench {

/// The plan with a row for each combination of `vary` in place of each of its own. A search keeps its row too, as the
/// baseline.
Result<Plan> withVaryExpanded(Plan plan, const nlohmann::ordered_json& vary);

} // namespace twinbench
