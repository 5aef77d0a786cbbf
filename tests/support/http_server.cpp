#include "tests/support/http_server.h"

#include <QJsonDocument>
#include <QSslSocket>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace twinbench::test {
namespace {

using Steady = std::chrono::steady_clock;

sockaddr_in loopback(int port)
{
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<quint16>(port));
    return address;
}

std::pair<int, int> boundSocket(int port)
{
    const int descriptor = ::socket(AF_INET, SOCK_STREAM, 0);
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    sockaddr_in address = loopback(port);
    const int reuse = 1;
    ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    socklen_t size = sizeof address;
    if (::bind(descriptor, reinterpret_cast<sockaddr*>(&address), size) != 0)
        qFatal("No loopback port is free.");
    ::getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    return {descriptor, ntohs(address.sin_port)};
}

QByteArray headOf(const Reply& reply)
{
    QByteArray head = "HTTP/1.1 " + QByteArray::number(reply.status) +
                      " Scripted\r\nContent-Type: " + reply.contentType + "\r\nConnection: close\r\n" + reply.headers;
    if (reply.framing == Reply::Framing::Chunked)
        head += "Transfer-Encoding: chunked\r\n";
    if (reply.framing == Reply::Framing::Length) {
        qsizetype size = 0;
        for (const Piece& piece : reply.pieces)
            size += piece.bytes.size();
        head += "Content-Length: " + QByteArray::number(size) + "\r\n";
    }
    return head + "\r\n";
}

bool sendNow(QTcpSocket& socket, const QByteArray& bytes)
{
    socket.write(bytes);
    socket.flush();
    while (socket.bytesToWrite() > 0 && socket.waitForBytesWritten(10'000)) {
    }
    return socket.state() == QAbstractSocket::ConnectedState;
}

} // namespace

QJsonObject Request::json() const
{
    return QJsonDocument::fromJson(body).object();
}

Reply Reply::plain(const QByteArray& body, int status, const QByteArray& contentType)
{
    return {.status = status, .contentType = contentType, .pieces = {{0, body}}, .framing = Framing::Length};
}

Reply Reply::json(const QJsonObject& body, int status)
{
    return plain(QJsonDocument(body).toJson(QJsonDocument::Compact), status);
}

QList<Piece> Reply::onTheWire() const
{
    const bool chunked = framing == Framing::Chunked;
    QList<Piece> wire{{0, sendsHead ? headOf(*this) : QByteArray()}};
    for (const Piece& piece : pieces)
        wire << Piece{piece.atMs, chunked ? QByteArray::number(piece.bytes.size(), 16) + "\r\n" + piece.bytes + "\r\n"
                                          : piece.bytes};
    if (chunked && finish == Finish::Clean)
        wire << Piece{wire.last().atMs, "0\r\n\r\n"};
    return wire;
}

HttpServer::HttpServer(Handler handler, TlsIdentity tls, int port)
    : m_handler(std::move(handler)), m_tls(std::move(tls))
{
    std::tie(m_listener, m_port) = boundSocket(port);
    ::listen(m_listener, 256);
    m_acceptor = std::thread([this] { acceptConnections(); });
}

HttpServer::~HttpServer()
{
    std::unique_lock lock(m_mutex);
    m_closed = true;
    m_closing.notify_all();
    m_closing.wait(lock, [this] { return m_open == 0; });
    lock.unlock();
    // Connecting to the listener is the portable way to wake a thread that is blocked in accept().
    const int waker = ::socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address = loopback(m_port);
    std::ignore = ::connect(waker, reinterpret_cast<const sockaddr*>(&address), sizeof address);
    m_acceptor.join();
    ::close(waker);
    ::close(m_listener);
}

QString HttpServer::url() const
{
    return (m_tls.key.isEmpty() ? "http://127.0.0.1:" : "https://127.0.0.1:") + QString::number(m_port);
}

QList<Request> HttpServer::requests() const
{
    const std::lock_guard lock(m_mutex);
    // A plain copy would share the list's storage. Once the caller dropped it, the server would change that storage
    // in place, and QList does not order that change after the caller's reads.
    return {m_requests.cbegin(), m_requests.cend()};
}

int HttpServer::connectionCount() const
{
    const std::lock_guard lock(m_mutex);
    return m_connections;
}

void HttpServer::dropConnections(int count)
{
    const std::lock_guard lock(m_mutex);
    m_toDrop = m_connections + count;
}

void HttpServer::acceptConnections()
{
    while (true) {
        const int descriptor = ::accept(m_listener, nullptr, nullptr);
        ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        const std::lock_guard lock(m_mutex);
        if (m_closed) {
            ::close(descriptor);
            return;
        }
        if (++m_connections <= m_toDrop) {
            ::close(descriptor);
            continue;
        }
        ++m_open;
        std::thread([this, descriptor] {
            serve(descriptor);
            const std::lock_guard leaving(m_mutex);
            --m_open;
            m_closing.notify_all();
        }).detach();
    }
}

bool HttpServer::waitUntil(Steady::time_point time)
{
    std::unique_lock lock(m_mutex);
    return !m_closing.wait_until(lock, time, [this] { return m_closed; });
}

std::optional<Request> HttpServer::readRequest(QTcpSocket& socket)
{
    QByteArray bytes;
    const auto readMore = [&] {
        while (socket.bytesAvailable() == 0 && !socket.waitForReadyRead(100)) {
            if (socket.state() != QAbstractSocket::ConnectedState || !waitUntil(Steady::now()))
                return false;
        }
        bytes += socket.readAll();
        return true;
    };
    while (!bytes.contains("\r\n\r\n")) {
        if (!readMore())
            return std::nullopt;
    }
    const qsizetype bodyStart = bytes.indexOf("\r\n\r\n") + 4;
    const QByteArrayList lines = bytes.left(bodyStart).split('\n');
    Request request{lines[0].split(' ').value(0), lines[0].split(' ').value(1)};
    for (const QByteArray& line : lines.mid(1)) {
        if (const qsizetype colon = line.indexOf(':'); colon > 0)
            request.headers[line.left(colon).toLower()] = line.mid(colon + 1).trimmed();
    }
    const qsizetype size = bodyStart + request.headers.value("content-length").toLongLong();
    bytes.reserve(size);
    while (bytes.size() < size) {
        if (!readMore())
            return std::nullopt;
    }
    request.body = std::move(bytes.remove(0, bodyStart));
    return request;
}

void HttpServer::serve(int descriptor)
{
    const bool secure = !m_tls.key.isEmpty();
    const std::unique_ptr<QTcpSocket> socket(secure ? new QSslSocket : new QTcpSocket);
    socket->setSocketDescriptor(descriptor);
    socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    if (auto* tls = qobject_cast<QSslSocket*>(socket.get())) {
        tls->setLocalCertificate(m_tls.certificate);
        tls->setPrivateKey(m_tls.key);
        tls->setPeerVerifyMode(QSslSocket::VerifyNone);
        tls->startServerEncryption();
        if (!tls->waitForEncrypted(10'000))
            return;
    }
    const auto request = readRequest(*socket);
    const Steady::time_point received = Steady::now();
    if (!request)
        return;
    {
        const std::lock_guard lock(m_mutex);
        m_requests << *request;
    }
    const Reply reply = m_handler(*request);
    for (const Piece& piece : reply.onTheWire()) {
        const Steady::time_point due = received + std::chrono::microseconds(std::llround(piece.atMs * 1000));
        if (!waitUntil(due - std::chrono::milliseconds(reply.punctual ? 1 : 0)))
            return;
        while (Steady::now() < due) {
        }
        if (!sendNow(*socket, piece.bytes))
            return;
    }
    if (reply.finish == Reply::Finish::StaySilent)
        waitUntil(received + std::chrono::hours(1));
    socket->disconnectFromHost();
}

int unusedPort()
{
    const auto [descriptor, port] = boundSocket(0);
    ::close(descriptor);
    return port;
}

} // namespace twinbench::test
