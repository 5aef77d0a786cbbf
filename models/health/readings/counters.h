#pragma once

#include <QString>

#include <optional>

namespace twinbench {

struct MemoryCounters {
    std::optional<qint64> availableBytes;
    std::optional<qint64> wiredBytes;
    /// In and out, since boot.
    std::optional<qint64> swappedBytes;
};

/// The machine at one moment, as the system counts it.
struct HostCounters {
    /// CPU time of all cores, since boot.
    std::optional<double> busySeconds;
    std::optional<double> load;
    MemoryCounters memory;
    /// As in `HostRecord`.
    std::optional<int> memoryPressure;
    std::optional<int> thermalLevel;
    /// Where the system counts its throttling instead of giving a level.
    std::optional<qint64> throttleEvents;
};

struct ProcessCounters {
    qint64 pid = 0;
    qint64 parent = 0;
    QString name;
    double cpuSeconds = 0;
    /// Of the children that it has waited for.
    double childSeconds = 0;
    std::optional<qint64> memoryBytes;
    std::optional<short> nice;
};

} // namespace twinbench
