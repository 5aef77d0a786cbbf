#pragma once

#include "app/async/task.h"
#include "app/health/cpu_probe.h"
#include "app/health/take_probe.h"
#include "models/common/result.h"

namespace twinbench {

/// The GPU probe for machines without MLX: prefill and decode of the 1B reference model, on a llama-server of its own.
/// With `sustainSeconds`, it keeps a GPU loaded for that long.
Task<Result<>> probeReferenceModel(const ProbeOptions& options, ProbeLineSink print);

} // namespace twinbench
