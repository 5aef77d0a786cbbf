#pragma once

#include "models/records/records.h"

namespace twinbench {

/// One line of `macmon pipe`, of any version. None if it says nothing of the GPU.
std::optional<HostRecord> parseMacmon(QByteArrayView line);

constexpr const char* nvidiaSmiQuery = "--query-gpu=clocks.sm,power.draw,utilization.gpu";

/// One line of that query, as CSV without header or units.
std::optional<HostRecord> parseNvidiaSmi(QByteArrayView line);

inline std::optional<HostRecord> parseGpuMeterLine(QByteArrayView line)
{
    return line.startsWith('{') ? parseMacmon(line) : parseNvidiaSmi(line);
}

/// Every sample of `powermetrics`, as text or as property lists.
std::vector<HostRecord> parsePowermetrics(const QString& output);

} // namespace twinbench
