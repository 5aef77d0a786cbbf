#pragma once

#include "models/health/readings/counters.h"
#include "models/records/records.h"

namespace twinbench {

MemoryCounters parseVmStat(const QString& output);

/// From `pmset -g`: "automatic", "low" or "high". Empty where the Mac has no such setting.
QString parsePowerMode(const QString& output);

/// From `pmset -g ps`: "AC Power" or "Battery Power".
QString parsePowerSource(const QString& output);

struct GpuRegistry {
    QString model;
    std::optional<int> cores;
    /// From 0 to 1.
    std::optional<double> utilisation;
    std::optional<qint64> bytesInUse;
    std::optional<qint64> bytesAllocated;
};

/// From `ioreg -r -d 1 -w 0 -c AGXAccelerator`.
GpuRegistry parseIoreg(const QString& output);

/// From `system_profiler SPHardwareDataType SPDisplaysDataType`, or either alone: chip, cores, GPU cores and memory.
MachineIdentity parseSystemProfiler(const QString& output);

/// From `ps -axo pid=,ppid=,nice=,time=,rss=,comm=`.
std::vector<ProcessCounters> parsePs(const QString& output);

/// Converts kern.memorystatus_vm_pressure_level (1, 2 or 4) to the levels of `HostRecord` (0, 1 or 2).
std::optional<int> macPressureLevel(int level);

/// Without the lines that identify one machine: serial numbers, UUIDs and the like.
QString withoutSerialNumbers(const QString& output);

} // namespace twinbench
