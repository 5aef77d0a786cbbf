#pragma once

#include "models/health/readings/counters.h"
#include "models/records/records.h"

#include <map>

namespace twinbench {

/// Whose load is not "busy".
struct OwnProcesses {
    /// Twinbench. Each process here stands for those that it started too.
    qint64 self = 0;
    std::optional<qint64> server;
    /// A server that Twinbench did not launch can hand its work to any inference server on the machine.
    bool serverIsAttached = false;
};

/// Turns counters into readings, and shares the CPU time out between Twinbench's side and everything else.
/// Listing every process is dear, so most readings renew only those that `tracked` names.
class LoadLedger {
public:
    void setOwn(OwnProcesses own) { m_own = own; }

    /// `seconds` is on a monotonic clock. If the list is `complete`, a process that is not in it has ended.
    void noteProcesses(const std::vector<ProcessCounters>& processes, bool complete, double seconds);
    void noteEnded(qint64 pid);
    /// The span since the last `closeSpan`, without its time of day. It can be asked for again after a fuller list.
    HostRecord reading(const HostCounters& counters, double seconds) const;
    void closeSpan(const HostCounters& counters, double seconds);

    bool knows(qint64 pid) const { return m_entries.contains(pid); }
    bool isServer(qint64 pid) const { return knows(pid) && m_entries.at(pid).isServer; }
    bool isOwn(qint64 pid) const;
    /// Twinbench's side, inference servers and the heavy ones.
    std::vector<ProcessCounters> tracked() const;
    /// Inference servers that are not Twinbench's, the largest first.
    std::vector<ProcessReading> residentServers() const;

private:
    struct Entry {
        ProcessCounters now;
        double seenAt = 0;
        /// At the end of the last span in which it was seen.
        double earlierCpu = 0;
        double earlierChildren = 0;
        double earlierAt = 0;
        /// Stands in while it is not seen anew.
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

/// The CPU time of `reading` that no process in it accounts for.
double unexplainedCores(const HostRecord& reading);

} // namespace twinbench
