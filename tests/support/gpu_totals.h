#pragma once

#include "models/health/readings/gpu_telemetry.h"

#include <QStringList>

namespace twinbench::test {

/// The number of readings, then the sums of their MHz, watts, active shares and thermal levels: "2: 2776 16 1.95 -".
/// A dash stands for a value that no reading has.
inline QString totals(const std::vector<HostRecord>& readings)
{
    const auto sum = [&](auto member) {
        std::optional<double> total;
        for (const HostRecord& reading : readings) {
            if (reading.*member)
                total = total.value_or(0) + *(reading.*member);
        }
        return total ? QString::number(*total, 'g', 5) : "-";
    };
    return QStringList{QString::number(readings.size()) + ':', sum(&HostRecord::gpuMhz), sum(&HostRecord::gpuWatts),
                       sum(&HostRecord::gpuActive), sum(&HostRecord::thermalLevel)}
        .join(' ');
}

/// The totals of one line from macmon or nvidia-smi, or "none" if it holds no reading.
inline QString meterLine(const QByteArray& line)
{
    const auto reading = parseGpuMeterLine(line);
    return reading ? totals({*reading}) : "none";
}

} // namespace twinbench::test
