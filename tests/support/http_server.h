#pragma once

#include <QJsonObject>
#include <QList>
#include <QMap>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

class QTcpSocket;

namespace twinbench::test {

struct Request {
    QByteArray method;
    /// Includes the query string.
    QByteArray path;
    /// By lower-case name.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;

    QJsonObject json() const;
};

struct Piece {
    /// Counted from the moment that the request's last byte was read.
    double atMs = 0;
    QByteArray bytes;
};

struct Reply {
    enum class Framing { Chunked, UntilClose, Length };
    enum class Finish { Clean, HangUp, StaySilent };

    int status = 200;
    QByteArray contentType = "text/event-stream";
    QByteArray headers;
    QList<Piece> pieces;
    Framing framing = Framing::Chunked;
    Finish finish = Finish::Clean;
    bool sendsHead = true;
    /// Spins for the last millisecond before each piece, since a thread that sleeps wakes late.
    bool punctual = false;

    /// The pieces as they are sent, with the HTTP status line, headers and chunk framing.
    QList<Piece> onTheWire() const;

    static Reply plain(const QByteArray& body, int status = 200, const QByteArray& contentType = "application/json");
    static Reply json(const QJsonObject& body, int status = 200);
};

/// PEM files. Empty: plain HTTP.
struct TlsIdentity {
    QString certificate;
    QString key;
};

/// Sends each piece of a reply at its time, from a thread for each connection.
class HttpServer {
public:
    using Handler = std::function<Reply(const Request&)>;

    /// Port 0: any free one.
    explicit HttpServer(Handler handler, TlsIdentity tls = {}, int port = 0);
    ~HttpServer();

    int port() const { return m_port; }
    QString url() const;
    QList<Request> requests() const;
    int connectionCount() const;
    /// Closes that many connections as soon as they arrive, as a Mac does when a listen queue is full.
    void dropConnections(int count);

private:
    void acceptConnections();
    void serve(int descriptor);
    std::optional<Request> readRequest(QTcpSocket& socket);
    bool waitUntil(std::chrono::steady_clock::time_point time);

    Handler m_handler;
    TlsIdentity m_tls;
    int m_listener = -1;
    int m_port = 0;
    mutable std::mutex m_mutex;
    std::condition_variable m_closing;
    bool m_closed = false;
    QList<Request> m_requests;
    int m_connections = 0;
    int m_toDrop = 0;
    int m_open = 0;
    std::thread m_acceptor;
};

/// A loopback port that nothing listens on.
int unusedPort();

} // namespace twinbench::test
