#pragma once

#include "models/health/readings/load_ledger.h"

#include <QHash>
#include <QTimer>

#include <functional>

namespace twinbench {

/// The server that is being measured, whose load must not be reported as another program's. A launched server is
/// recognised anyway, as a descendant of Twinbench; an attached one only by its id.
struct WatchedServer {
    std::optional<qint64> processId;
    bool attached = false;
};

/// Reads this machine about once a second while it exists. It needs an event loop.
class HostSampler {
public:
    /// Listing every process is slow. `listingShare` is the largest fraction of the time that may be spent on it.
    explicit HostSampler(std::function<void(const HostRecord&)> take, const WatchedServer& server = {},
                         double listingShare = 0.004);

    void watchServer(const WatchedServer& server);
    /// Takes a sample now and adds the GPU's reading to it, so that both cover the same span of time.
    void addGpuReading(const HostRecord& gpu);
    /// Takes a last sample, unless the span since the previous one is too short for the system's counters to resolve.
    void finishSpan();
    bool isInferenceServer(qint64 processId) const { return m_ledger.isServer(processId); }
    std::vector<ProcessReading> residentServers() const { return m_ledger.residentServers(); }

private:
    void sample(const HostRecord& gpu = {});
    /// Updates the counters of the processes that are followed between full lists. False if one could not be read.
    bool renewTracked(double now);
    void listAll();
    void name(ProcessCounters& process);

    std::function<void(const HostRecord&)> m_take;
    double m_listingShare;
    LoadLedger m_ledger;
    QHash<qint64, QString> m_scriptNames;
    double m_sampledAt = 0;
    double m_listedAt = 0;
    double m_listingSeconds = 0;
    QTimer m_timer;
};

} // namespace twinbench
