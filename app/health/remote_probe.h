#pragma once

#include "app/async/task.h"
#include "models/common/result.h"
#include "models/records/records.h"

namespace twinbench {

/// Runs the quick probe on another machine, through the user's ssh. That machine adds it to its own history too.
Task<Result<ProbeRecord>> probeOverSsh(QString host);

} // namespace twinbench
