#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

/// Refuses a revision under which new trials would be pooled with earlier ones of another kind.
/// `measured` are the rows that have trials, as they were planned.
Result<> checkRevision(const Plan& before, const QList<RowSpec>& measured, const Plan& after);

} // namespace twinbench
