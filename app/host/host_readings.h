#pragma once

#include "models/health/readings/counters.h"
#include "models/records/records.h"

/// What each system has to gather for Health. All interpretation is in models/health.
namespace twinbench::platform {

/// Cheap enough to call every second.
HostCounters hostCounters();

/// Every process. This is slow, so `HostSampler` calls it seldom.
std::vector<ProcessCounters> listProcesses();

/// Updates one process's counters. False if it has ended, or this user may not inspect it.
bool renewProcess(ProcessCounters& process);

QList<qint64> childrenOf(qint64 processId);

QStringList commandLineOf(qint64 processId);

/// The process that listens on a TCP port of this machine, if this user may inspect it.
std::optional<qint64> listenerOn(int port);

/// Adds the GPU's cores and the power mode.
void addGpuAndPower(MachineIdentity& machine);

QDateTime bootTime();

/// The system's own count of how much the GPU is in use, from 0 to 1.
std::optional<double> gpuUtilisation();

/// The file names under which the system may have a BLAS library, the fastest first.
QStringList blasLibraries();

struct RawReading {
    /// The command or file.
    QString source;
    /// Empty if it could not be had.
    QString text;
};

/// What the readings above are made from, for `doctor`.
QList<RawReading> rawReadings();

} // namespace twinbench::platform
