#pragma once

#include "models/health/readings/load_ledger.h"

#include <QHash>
#include <QTimer>

#include <functional>

namespace twinbench {

/// Reads this machine about once a second while it exists. It needs an event loop.
class HostSampler {
public:
    /// `listingShare` is the most of the time that may go into listing every process.
    explicit HostSampler(std::function<void(const HostRecord&)> take, double listingShare = 0.004);

    /// A launched server counts as Twinbench's by descent. An attached one has to be named, as far as it is known.
    void watchServer(std::optional<qint64> processId, bool attached);
    /// Ends the span now, so that the GPU's reading covers the same time.
    void addGpuReading(const HostRecord& gpu);
    /// Ends the span now, unless it is too short for the system's counters to resolve.
    void finishSpan();
    bool isInferenceServer(qint64 processId) const { return m_ledger.isServer(processId); }
    std::vector<ProcessReading> residentServers() const { return m_ledger.residentServers(); }

private:
    void sample(const HostRecord& gpu = {});
    /// False if the system keeps one of them to itself.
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
