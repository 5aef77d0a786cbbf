#include "app/transport/wire.h"

#include "app/platform/monotonic_clock.h"

#include <QNetworkProxy>
#include <QSslConfiguration>
#include <QSslSocket>

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace twinbench {
namespace {

QSslSocket* newTlsSocket(QObject* parent)
{
    auto* socket = new QSslSocket(parent);
    // A server of one's own seldom has a public certificate. This is the variable that OpenSSL and Python read.
    if (const QString trusted = qEnvironmentVariable("SSL_CERT_FILE"); !trusted.isEmpty()) {
        QSslConfiguration configuration = socket->sslConfiguration();
        configuration.addCaCertificates(trusted);
        socket->setSslConfiguration(configuration);
    }
    return socket;
}

} // namespace

Wire::Wire(Endpoint endpoint, QList<QByteArray> requests, int batchMs)
    : m_endpoint(std::move(endpoint)), m_requests(std::move(requests)), m_streams(m_requests.size())
{
    m_batching.setSingleShot(true);
    m_batching.setInterval(batchMs);
    connect(&m_batching, &QTimer::timeout, this, &Wire::deliver);
}

Wire::~Wire()
{
    for (const Stream& stream : m_streams) {
        if (stream.socket) {
            stream.socket->disconnect(this);
            stream.socket->abort();
        }
    }
}

void Wire::open()
{
    for (int index = 0; index < m_requests.size(); ++index)
        connectStream(index);
}

void Wire::connectStream(int index)
{
    QSslSocket* tls = m_endpoint.tls ? newTlsSocket(this) : nullptr;
    QTcpSocket* socket = m_streams[index].socket = tls ? tls : new QTcpSocket(this);
    socket->setProxy(QNetworkProxy::NoProxy);
    const auto opened = [this, index] {
        m_streams[index].open = true;
        sendIfAllOpen();
    };
    connect(socket, &QTcpSocket::connected, this, [this, index, socket, tls, opened, begunUs = monotonicUs()] {
        m_events << WireEvent{index, WireEvent::Kind::Connected, monotonicUs() - begunUs};
        socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        if (!tls)
            opened();
    });
    connect(socket, &QTcpSocket::readyRead, this, [this, index] {
        read(index);
        readBatchDirectly();
    });
    connect(socket, &QTcpSocket::errorOccurred, this, [this, index] { end(index); });
    if (tls) {
        connect(tls, &QSslSocket::encrypted, this, opened);
        tls->connectToHostEncrypted(m_endpoint.host, m_endpoint.port);
    } else {
        socket->connectToHost(m_endpoint.host, m_endpoint.port);
    }
}

void Wire::sendIfAllOpen()
{
    const auto isOpenOrOver = [](const Stream& stream) { return stream.open || stream.over; };
    if (!std::all_of(m_streams.begin(), m_streams.end(), isOpenOrOver) || std::exchange(m_sent, true))
        return;
    for (int index = 0; index < m_requests.size(); ++index) {
        if (m_streams[index].over)
            continue;
        m_events << WireEvent{index, WireEvent::Kind::Sent};
        m_events.last().atUs = monotonicUs();
        m_streams[index].socket->write(m_requests.at(index));
        m_streams[index].socket->flush();
    }
    deliverSoon();
}

void Wire::read(int index)
{
    const qint64 atUs = monotonicUs();
    take(index, atUs, m_streams[index].socket->readAll());
}

/// This thread wakes for every token, and a pass through Qt's event loop and socket buffer costs more than the wake-up
/// itself. So until the batch is due, plain sockets are read here. Whatever is not data is left for Qt to report.
void Wire::readBatchDirectly()
{
    std::vector<pollfd> sockets;
    for (const Stream& stream : m_streams) {
        if (m_endpoint.tls || !m_sent || (!stream.over && stream.socket->bytesToWrite() > 0))
            return;
        sockets.push_back({stream.over ? -1 : static_cast<int>(stream.socket->socketDescriptor()), POLLIN, 0});
    }
    const qint64 dueUs = monotonicUs() + qint64{m_batching.remainingTime()} * 1000;
    std::array<char, 16384> buffer;
    for (qint64 leftMs = (dueUs - monotonicUs()) / 1000; leftMs > 0; leftMs = (dueUs - monotonicUs()) / 1000) {
        if (::poll(sockets.data(), static_cast<nfds_t>(sockets.size()), static_cast<int>(leftMs)) <= 0)
            return;
        for (int index = 0; index < std::ssize(sockets); ++index) {
            if (sockets[index].revents == 0)
                continue;
            const qint64 atUs = monotonicUs();
            const ssize_t size = ::read(sockets[index].fd, buffer.data(), buffer.size());
            if (size <= 0)
                return;
            take(index, atUs, QByteArray(buffer.data(), size));
            if (m_streams[index].over || !m_batching.isActive())
                return;
        }
    }
}

void Wire::take(int index, qint64 atUs, const QByteArray& bytes)
{
    Stream& stream = m_streams[index];
    if (stream.over || bytes.isEmpty())
        return;
    m_events << WireEvent{index, WireEvent::Kind::Data, atUs, bytes};
    stream.received += bytes.size();
    if (stream.received > maxResponseBytes) {
        stream.over = true;
        stream.socket->abort();
        m_events << WireEvent{index, WireEvent::Kind::Failed, atUs,
                              "the reply is larger than the limit of " + QByteArray::number(maxResponseBytes >> 20) +
                                  " MiB"};
    }
    // The mark that ends a chunked reply. A server may leave the connection open after it.
    stream.seemsDone = bytes.endsWith("0\r\n\r\n");
    deliverIfDone();
}

void Wire::end(int index)
{
    read(index);
    Stream& stream = m_streams[index];
    if (std::exchange(stream.over, true))
        return;
    if (stream.open && stream.socket->error() == QAbstractSocket::RemoteHostClosedError)
        m_events << WireEvent{index, WireEvent::Kind::Closed, monotonicUs()};
    else
        m_events << WireEvent{index, WireEvent::Kind::Failed, monotonicUs(), stream.socket->errorString().toUtf8()};
    sendIfAllOpen();
    deliverIfDone();
}

void Wire::deliverIfDone()
{
    if (std::all_of(m_streams.begin(), m_streams.end(), [](const Stream& each) { return each.over || each.seemsDone; }))
        deliver();
    else
        deliverSoon();
}

void Wire::deliverSoon()
{
    if (!m_batching.isActive())
        m_batching.start();
}

void Wire::deliver()
{
    m_batching.stop();
    if (!m_events.isEmpty())
        emit happened(std::exchange(m_events, {}));
}

} // namespace twinbench
