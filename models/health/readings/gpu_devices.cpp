#include "models/health/readings/gpu_devices.h"

#include <QRegularExpression>

namespace twinbench {

std::optional<GpuDevice> firstGpuIn(const QString& output)
{
    static const QRegularExpression device(
        R"((?:^ *| - )(Metal|MTL|CUDA|ROCm|Vulkan|SYCL)\d* *:(?:.*\((\d{1,9}) MiB,)?)",
        QRegularExpression::MultilineOption);
    const QRegularExpressionMatch match = device.match(output);
    if (!match.hasMatch())
        return std::nullopt;
    const qint64 mib = match.captured(2).toLongLong();
    return GpuDevice{match.captured(1), mib > 0 ? std::optional(mib << 20) : std::nullopt};
}

} // namespace twinbench
