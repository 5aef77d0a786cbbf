#include "app/host/gpu_meter.h"

#include "app/process/programs.h"
#include "models/health/readings/gpu_telemetry.h"

namespace twinbench {

Result<QStringList> gpuMeterCommand(int intervalMs)
{
    const QString interval = QString::number(intervalMs);
    if (const auto macmon = findProgram("macmon"))
        return QStringList{*macmon, "pipe", "-i", interval};
    if (const auto smi = findProgram("nvidia-smi"))
        return QStringList{*smi, nvidiaSmiQuery, "--format=csv,noheader,nounits", "--id=0", "--loop-ms=" + interval};
    return Error{"Neither macmon nor nvidia-smi was found.", "On a Mac, “brew install macmon” needs no root to run."};
}

GpuMeter::GpuMeter(int intervalMs, const std::function<void(const HostRecord&)>& take)
{
    const auto command = gpuMeterCommand(intervalMs);
    if (!command) {
        m_missing = command.error().message();
        return;
    }
    m_tool =
        std::make_unique<ToolProcess>(*command, [intervalMs, take, last = QDateTime()](const QByteArray& line) mutable {
            auto reading = parseGpuMeterLine(line);
            const QDateTime now = QDateTime::currentDateTimeUtc();
            // Lines are stamped on arrival. If several come at once they were held in a buffer, so only one is kept.
            if (!reading || (last.isValid() && std::abs(last.msecsTo(now)) < intervalMs / 2))
                return false;
            reading->at = last = now;
            reading->spanMs = intervalMs;
            take(*reading);
            return true;
        });
}

} // namespace twinbench
