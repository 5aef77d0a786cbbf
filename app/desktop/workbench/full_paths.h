#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// For a plan that leaves its folder: every relative path that names an existing file becomes a full path.
Plan withFullPaths(Plan plan);

} // namespace twinbench
