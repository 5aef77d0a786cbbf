#pragma once

#include <QString>

#include <optional>

namespace twinbench {

struct MemoryCounters {
    std::optional<qint64> availableBytes;
    std::optional<qint64> wiredBytes;
    /// Bytes swapped in plus bytes swapped out, since boot.
    std::optional<qint64> swappedBytes;
};

/// The operating system's counters at one moment. A host reading is made from two of these.
struct HostCounters {
    /// The time that all cores together have been busy since boot.
    std::optional<double> busySeconds;
    std::optional<double> load;
    MemoryCounters memory;
    /// As in `HostRecord`.
    std::optional<int> memoryPressure;
    std::optional<int> thermalLevel;
    /// How often the CPU has been throttled, on systems that report this count in place of a thermal level.
    std::optional<qint64> throttleEvents;
};

struct ProcessCounters {
    qint64 pid = 0;
    qint64 parent = 0;
    QString name;
    double cpuSeconds = 0;
    /// The CPU time of its child processes that have ended and been waited for.
    double childSeconds = 0;
    std::optional<qint64> memoryBytes;
    std::optional<short> nice;
};

} // namespace twinbench
