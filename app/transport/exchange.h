#pragma once

#include "app/async/wakeup.h"
#include "app/transport/wire.h"

#include <QThread>

namespace twinbench {

/// Outlives every exchange that uses it.
class TimingThread : public QThread {
public:
    TimingThread() { start(); }
    ~TimingThread() override;

private:
    void run() override;
};

/// The waiting side of a `Wire`. Destroying it closes the connections.
class Exchange {
public:
    Exchange(TimingThread& thread, const Endpoint& endpoint, QList<QByteArray> requests, WireTiming timing);
    Exchange(const Exchange&) = delete;
    ~Exchange();

    /// What has happened since the last call; empty if nothing did in time.
    Task<QList<WireEvent>> next(qint64 timeoutMs);

private:
    Wire* m_wire;
    QList<WireEvent> m_events;
    Wakeup m_arrived;
    QObject m_receiver;
};

} // namespace twinbench
