#include "app/transport/wire.h"

#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"

#include <QNetworkProxy>
#include <QSslConfiguration>
#include <QSslSocket>
#include <QVarLengthArray>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace twinbench {
namespace {

constexpr int connectionGapMs = 2;
constexpr int pulseMs = 250;

/// A hint that nothing more will come, since a server may leave the connection open after its reply.
bool endsChunkedReply(QByteArrayView bytes)
{
    return std::string_view(bytes.data(), static_cast<size_t>(bytes.size())).ends_with("0\r\n\r\n");
}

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

Wire::Wire(Endpoint endpoint, QList<QByteArray> requests, WireTiming timing)
    : m_endpoint(std::move(endpoint)), m_requests(std::move(requests)), m_streams(m_requests.size()),
      m_sendAtUs(timing.sendAtUs)
{
    m_batching.setSingleShot(true);
    m_batching.setInterval(timing.batchMs);
    connect(&m_batching, &QTimer::timeout, this, &Wire::deliver);
    connect(&m_pulse, &QTimer::timeout, this, &Wire::noteRunning);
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
    // mlx_lm.server lets five connections wait to be accepted, and macOS drops any more. So the rest follow one by one.
    constexpr int atOnce = 4;
    for (int index = 0; index < std::min<qsizetype>(atOnce, m_requests.size()); ++index)
        connectStream(index);
    connectLater(atOnce);
}

void Wire::connectLater(int index)
{
    if (index >= m_requests.size())
        return;
    QTimer::singleShot(connectionGapMs, Qt::PreciseTimer, this, [this, index] {
        connectStream(index);
        connectLater(index + 1);
    });
}

/// While nothing has been sent, a new connection cannot repeat a request. A server that is down gets no second try.
bool Wire::reconnects(int index)
{
    constexpr int mostTries = 5;
    Stream& stream = m_streams[index];
    if (m_sent || m_streams.size() == 1 || !m_anyConnected || ++stream.failedTries >= mostTries)
        return false;
    stream.open = false;
    stream.socket->disconnect(this);
    std::exchange(stream.socket, nullptr)->deleteLater();
    QTimer::singleShot(connectionGapMs << stream.failedTries, this, [this, index] { connectStream(index); });
    return true;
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
        m_anyConnected = true;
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

/// This thread runs at least once a pulse. If it did not, the process was stopped or frozen, and its stamps are late.
void Wire::noteRunning()
{
    if (!m_pulse.isActive())
        return;
    // A direct read can block for two pulses.
    constexpr qint64 longestAbsenceUs = qint64{4} * pulseMs * 1000;
    const qint64 nowUs = platform::awakeUs();
    const qint64 absentUs = nowUs - std::exchange(m_ranAtUs, nowUs);
    if (absentUs <= longestAbsenceUs)
        return;
    for (int index = 0; index < m_requests.size(); ++index)
        m_events << WireEvent{index, WireEvent::Kind::Suspended, absentUs};
    deliverSoon();
}

void Wire::sendIfAllOpen()
{
    const auto isOpenOrOver = [](const Stream& stream) { return stream.open || stream.over; };
    if (!std::all_of(m_streams.begin(), m_streams.end(), isOpenOrOver) || m_sent)
        return;
    // A timer may fire a millisecond late. So the last two are spent going round the event loop, which lets the other
    // wires stamp their tokens meanwhile.
    if (const qint64 leftUs = m_sendAtUs.value_or(0) - monotonicUs(); leftUs > 0) {
        QTimer::singleShot(static_cast<int>(std::max<qint64>(0, leftUs / 1000 - 2)), Qt::PreciseTimer, this,
                           &Wire::sendIfAllOpen);
        return;
    }
    m_sent = true;
    m_ranAtUs = platform::awakeUs();
    if (m_batching.interval() > 0)
        m_pulse.start(pulseMs);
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
/// itself. So until the batch is due, a single plain stream is read here, by blocking reads that do no more than stamp.
/// Whatever is not data is left for Qt to report.
void Wire::readBatchDirectly()
{
    const Stream& stream = m_streams.front();
    const int leftMs = std::min(m_batching.remainingTime(), pulseMs);
    if (m_streams.size() > 1 || m_sendAtUs || m_endpoint.tls || stream.over || leftMs <= 0 ||
        stream.socket->bytesToWrite() > 0)
        return;
    const int socket = static_cast<int>(stream.socket->socketDescriptor());
    const timeval longestWait{leftMs / 1000, leftMs % 1000 * 1000};
    const int flags = ::fcntl(socket, F_GETFL);
    if (::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &longestWait, sizeof longestWait) != 0 ||
        ::fcntl(socket, F_SETFL, flags & ~O_NONBLOCK) != 0)
        return;

    std::array<char, 64 << 10> buffer;
    size_t filled = 0;
    QVarLengthArray<std::pair<qint64, QByteArrayView>, 256> reads;
    const qint64 dueUs = monotonicUs() + qint64{leftMs} * 1000;
    // It stops while there is still ample room, so that an event is seldom split for want of it.
    while (filled < buffer.size() / 2) {
        const ssize_t size = ::read(socket, buffer.data() + filled, buffer.size() - filled);
        if (size <= 0)
            break;
        const auto& [atUs, bytes] = reads.emplace_back(monotonicUs(), QByteArrayView(buffer.data() + filled, size));
        filled += static_cast<size_t>(size);
        if (atUs >= dueUs || endsChunkedReply(bytes))
            break;
    }
    ::fcntl(socket, F_SETFL, flags);
    for (const auto& [atUs, bytes] : reads)
        take(0, atUs, bytes.toByteArray());
}

void Wire::take(int index, qint64 atUs, const QByteArray& bytes)
{
    Stream& stream = m_streams[index];
    if (stream.over || bytes.isEmpty())
        return;
    noteRunning();
    m_events << WireEvent{index, WireEvent::Kind::Data, atUs, bytes};
    stream.received += bytes.size();
    if (stream.received > maxResponseBytes) {
        stream.over = true;
        stream.socket->abort();
        m_events << WireEvent{index, WireEvent::Kind::Failed, atUs,
                              "the reply is larger than the limit of " + QByteArray::number(maxResponseBytes >> 20) +
                                  " MiB"};
    }
    stream.seemsDone = endsChunkedReply(bytes);
    deliverIfDone();
}

void Wire::end(int index)
{
    read(index);
    Stream& stream = m_streams[index];
    if (!stream.over && stream.received == 0 && reconnects(index))
        return;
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
