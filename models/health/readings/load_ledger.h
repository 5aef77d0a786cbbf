#pragma once

#include "models/health/readings/counters.h"
#include "models/records/records.h"

#include <map>

namespace twinbench {

/// The processes that belong to the benchmark. Their load, and that of their descendants, does not make the machine
/// "busy".
struct OwnProcesses {
    /// Twinbench's own process id.
    qint64 self = 0;
    std::optional<qint64> server;
    /// Twinbench did not launch the server. While its process is not known, any inference server on the machine may be
    /// the one, so all of those count as part of the benchmark.
    bool serverIsAttached = false;
};

/// Turns counters into host readings, and divides the CPU time between the benchmark (`OwnProcesses`) and all other
/// processes. A span is the time that one reading covers.
/// Listing every process is expensive, so most readings update only the processes that `tracked` returns.
class LoadLedger {
public:
    void setOwn(OwnProcesses own) { m_own = own; }

    /// `seconds` is on a monotonic clock. If the list is `complete`, a process that is not in it has ended.
    void noteProcesses(const std::vector<ProcessCounters>& processes, bool complete, double seconds);
    void noteEnded(qint64 pid);
    /// The reading for the time since the last `closeSpan`; the caller sets its `at`. It changes nothing, so it can be
    /// called again after more processes were noted.
    HostRecord reading(const HostCounters& counters, double seconds) const;
    void closeSpan(const HostCounters& counters, double seconds);

    bool knows(qint64 pid) const { return m_entries.contains(pid); }
    bool isServer(qint64 pid) const { return knows(pid) && m_entries.at(pid).isServer; }
    bool isOwn(qint64 pid) const;
    /// The processes to update for every reading: the benchmark's own, inference servers, and those with a notable
    /// load.
    std::vector<ProcessCounters> tracked() const;
    /// Inference servers that are not Twinbench's, the largest first.
    std::vector<ProcessReading> residentServers() const;

private:
    struct Entry {
        ProcessCounters now;
        double seenAt = 0;
        /// Its counters, and their time, at the end of the last span in which it was seen.
        double earlierCpu = 0;
        double earlierChildren = 0;
        double earlierAt = 0;
        /// Its last known load, which is used in spans in which it was not updated.
        double lastCores = 0;
        bool isServer = false;
        bool ended = false;

        double cores() const;
        void rebase();
    };

    std::optional<double> ownCores(double span) const;

    OwnProcesses m_own;
    std::map<qint64, Entry> m_entries;
    std::optional<double> m_listedAt;
    HostCounters m_counters;
    double m_spanStart = 0;
};

/// The part of `otherCores` that none of the reading's listed processes accounts for.
double unexplainedCores(const HostRecord& reading);

} // namespace twinbench
