#pragma once

#include "models/plan/spelling.h"

#include <QObject>
#include <QTimer>

#include <vector>

class QTcpSocket;

namespace twinbench {

constexpr qint64 maxResponseBytes = 128 << 20;

struct WireEvent {
    enum class Kind { Connected, Sent, Data, Closed, Failed, Suspended };

    int stream = 0;
    Kind kind = Kind::Data;
    /// On the monotonic clock; for `Connected` and `Suspended`, how long that took.
    qint64 atUs = 0;
    /// The bytes, or why it failed.
    QByteArray bytes;
};

struct WireTiming {
    /// Events are collected for this long before they are handed on.
    int batchMs = 0;
    /// On the monotonic clock: the connections are opened at once, and the requests written then. Only wires that
    /// have this, or collect no events, can share a thread.
    std::optional<qint64> sendAtUs;
};

/// Requests on the timing thread, which writes, reads and stamps, and does nothing else. Each has a new connection.
/// All are written together once every connection is open. Nothing is sent twice, proxied or decompressed.
class Wire : public QObject {
    Q_OBJECT

public:
    Wire(Endpoint endpoint, QList<QByteArray> requests, WireTiming timing);
    ~Wire() override;

    void open();

signals:
    /// In batches, so that the receiver's parsing seldom competes with the server.
    void happened(const QList<twinbench::WireEvent>& events);

private:
    struct Stream {
        QTcpSocket* socket = nullptr;
        bool open = false;
        bool over = false;
        bool seemsDone = false;
        qint64 received = 0;
        int failedTries = 0;
    };

    void connectStream(int index);
    void connectLater(int index);
    bool reconnects(int index);
    void read(int index);
    void readBatchDirectly();
    void take(int index, qint64 atUs, const QByteArray& bytes);
    void end(int index);
    void noteRunning();
    void sendIfAllOpen();
    void deliverIfDone();
    void deliverSoon();
    void deliver();

    Endpoint m_endpoint;
    QList<QByteArray> m_requests;
    std::vector<Stream> m_streams;
    std::optional<qint64> m_sendAtUs;
    bool m_anyConnected = false;
    bool m_sent = false;
    QList<WireEvent> m_events;
    QTimer m_batching{this};
    QTimer m_pulse{this};
    qint64 m_ranAtUs = 0;
};

} // namespace twinbench
