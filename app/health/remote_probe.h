#pragma once

#include "app/async/task.h"
#include "models/common/result.h"
#include "models/records/records.h"

namespace twinbench {

/// Has a machine take its quick check, through the user's ssh. It joins that machine's own history.
Task<Result<ProbeRecord>> probeOverSsh(QString host);

} // namespace twinbench
