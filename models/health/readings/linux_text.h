#pragma once

#include "models/health/readings/counters.h"

namespace twinbench {

/// The files of /proc that one reading needs.
struct ProcFiles {
    QString stat;
    QString loadavg;
    QString meminfo;
    QString vmstat;
    QString memoryPressure;
    QString throttleCount;
};

struct ProcUnits {
    double ticksPerSecond = 100;
    qint64 pageBytes = 4096;
};

HostCounters parseProc(const ProcFiles& files, ProcUnits units);

/// /proc/PID/stat.
std::optional<ProcessCounters> parseProcessStat(const QByteArray& stat, ProcUnits units);

/// The inode of the socket that listens on a port, from /proc/net/tcp and tcp6. Empty if none does.
QString listeningInode(const QString& table, int port);

} // namespace twinbench
