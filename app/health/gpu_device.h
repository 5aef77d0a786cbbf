#pragma once

#include "app/async/task.h"
#include "models/common/result.h"
#include "models/health/readings/gpu_devices.h"

namespace twinbench {

/// The first start of a program that uses Metal compiles its shaders, which has taken up to 9 s.
constexpr qint64 gpuStartMs = 40'000;

/// The GPU that llama-server would use, or none if it lists no GPU. An error means that it did not say.
Task<Result<std::optional<GpuDevice>>> askLlamaServerForGpu(qint64 timeoutMs);

/// On a Mac, how much memory Metal lets the GPU use, as llama-server or else MLX tells it. None if neither does.
Task<std::optional<qint64>> askForGpuMemoryLimit(qint64 timeoutMs);

} // namespace twinbench
