#include "app/transport/exchange.h"

#include "app/platform/platform.h"

namespace twinbench {

TimingThread::~TimingThread()
{
    quit();
    wait();
}

void TimingThread::run()
{
    platform::favourCurrentThread();
    exec();
}

Exchange::Exchange(TimingThread& thread, const Endpoint& endpoint, QList<QByteArray> requests, WireTiming timing)
    : m_wire(new Wire(endpoint, std::move(requests), timing))
{
    m_wire->moveToThread(&thread);
    QObject::connect(m_wire, &Wire::happened, &m_receiver, [this](const QList<WireEvent>& events) {
        m_events << events;
        m_arrived.notify();
    });
    QMetaObject::invokeMethod(m_wire, &Wire::open, Qt::QueuedConnection);
}

Exchange::~Exchange()
{
    // If this were left to the receiver's destructor, it could call into the wire while its thread destroys it.
    m_wire->disconnect(&m_receiver);
    m_wire->deleteLater();
}

Task<QList<WireEvent>> Exchange::next(qint64 timeoutMs)
{
    co_await m_arrived.wait(timeoutMs);
    co_return std::exchange(m_events, {});
}

} // namespace twinbench
