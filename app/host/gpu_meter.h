#pragma once

#include "app/process/tool_process.h"
#include "models/common/result.h"
#include "models/records/records.h"

#include <memory>

namespace twinbench {

/// `macmon pipe`, else `nvidia-smi`, set to print a line at this interval.
Result<QStringList> gpuMeterCommand(int intervalMs);

/// Reads the GPU's frequency, power and residency while it exists, if a tool for that is installed.
class GpuMeter {
public:
    /// Each reading is stamped as it arrives.
    GpuMeter(int intervalMs, const std::function<void(const HostRecord&)>& take);

    /// Why there has been no reading.
    QString failureReport() const { return m_tool ? m_tool->failureReport() : m_missing; }

private:
    QString m_missing;
    std::unique_ptr<ToolProcess> m_tool;
};

} // namespace twinbench
