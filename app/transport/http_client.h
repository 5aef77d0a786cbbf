#pragma once

#include "app/transport/exchange.h"

namespace twinbench {

struct HttpRequest {
    /// From the server's root, with its query.
    QString path;
    /// JSON to POST. Empty: a GET.
    QByteArray body;
};

struct HttpReply {
    /// 0 if no whole reply came; `failure` then says why.
    int status = 0;
    QByteArray server;
    QByteArray body;
    QString failure;
    /// Present if something accepted the connection.
    std::optional<qint64> connectUs;
    std::optional<qint64> sentAtUs;

    bool ok() const { return status == 200; }
};

/// One server's address and key.
class HttpClient {
public:
    static constexpr qint64 usualTimeoutMs = 10'000;

    HttpClient(TimingThread& thread, Endpoint endpoint, QString apiKey)
        : m_thread(thread), m_endpoint(std::move(endpoint)), m_apiKey(std::move(apiKey))
    {
    }

    const Endpoint& endpoint() const { return m_endpoint; }
    void setPort(int port) { m_endpoint.port = port; }
    QString apiKey() const { return m_apiKey; }

    Task<HttpReply> get(QString path, qint64 timeoutMs = usualTimeoutMs);
    Task<HttpReply> post(QString path, QByteArray body, qint64 timeoutMs = usualTimeoutMs);
    /// For timed requests, which start together and whose replies are read as they come.
    std::unique_ptr<Exchange> open(const QList<HttpRequest>& requests, WireTiming timing);

private:
    TimingThread& m_thread;
    Endpoint m_endpoint;
    QString m_apiKey;
};

} // namespace twinbench
