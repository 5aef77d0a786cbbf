#include "app/health/gpu_device.h"

#include "app/health/mlx_python.h"
#include "app/platform/platform.h"
#include "app/process/programs.h"
#include "app/process/tool_process.h"
#include "models/common/text.h"
#include "models/health/readings/text_fields.h"

namespace twinbench {

Task<Result<std::optional<GpuDevice>>> askLlamaServerForGpu(qint64 timeoutMs)
{
    const auto program = findProgram("llama-server");
    if (!program)
        co_return program.error();
    const QStringList command{*program, "--list-devices"};
    const ProcessOptions options = toolOptions();
    const CommandOutput listed = co_await runGuarded(command, timeoutMs, options);
    const QString output = QString::fromUtf8(listed.bytes);
    const qsizetype list = output.indexOf("Available devices:");
    if (list >= 0 && listed.exit && listed.exit->succeeded())
        co_return firstGpuIn(output.sliced(list));
    co_return Error{listed.timedOut ? text("llama-server did not list its devices within %1.",
                                           roughDuration(static_cast<double>(timeoutMs) / 1000))
                                    : text("llama-server did not list its devices. It last wrote “%1”.",
                                           oneLine(output.trimmed().section('\n', -1), 160))};
}

Task<std::optional<qint64>> askForGpuMemoryLimit(qint64 timeoutMs)
{
    if (!platform::macRoot())
        co_return std::nullopt;
    const auto gpu = co_await askLlamaServerForGpu(timeoutMs);
    if (gpu && *gpu && (*gpu)->isMetal() && (*gpu)->memoryBytes)
        co_return (*gpu)->memoryBytes;
    const auto python = co_await findMlxPython();
    if (!python)
        co_return std::nullopt;
    // Older releases of MLX have the function only in their Metal module.
    const QStringList command{*python, "-c",
                              "import mlx.core as mx; ask = getattr(mx, 'device_info', None) or mx.metal.device_info; "
                              "print('limit', ask().get('max_recommended_working_set_size'))"};
    const ProcessOptions options = toolOptions();
    const CommandOutput answer = co_await runGuarded(command, timeoutMs, options);
    co_return scaled<qint64>(numberIn(QString::fromUtf8(answer.bytes), R"(^limit ([1-9]\d{0,15})$)"));
}

} // namespace twinbench
