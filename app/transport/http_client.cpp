#include "app/transport/http_client.h"

#include "app/platform/monotonic_clock.h"
#include "app/transport/response_parser.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

/// Returns true once the reply is whole or has failed.
bool absorb(const WireEvent& event, ResponseParser& parser, HttpReply& reply)
{
    switch (event.kind) {
    case WireEvent::Kind::Connected:
        reply.connectUs = event.atUs;
        return false;
    case WireEvent::Kind::Suspended:
        return false;
    case WireEvent::Kind::Sent:
        reply.sentAtUs = event.atUs;
        return false;
    case WireEvent::Kind::Data:
        if (const auto body = parser.feed(event.bytes))
            reply.body += *body;
        else
            reply.failure = body.error().cause;
        return parser.isDone() || !reply.failure.isEmpty();
    case WireEvent::Kind::Closed:
        parser.close();
        reply.failure = parser.isDone() ? "" : "it closed the connection without a whole reply";
        return true;
    case WireEvent::Kind::Failed:
        reply.failure = QString::fromUtf8(event.bytes);
        return true;
    }
    Q_UNREACHABLE();
}

} // namespace

Task<HttpReply> HttpClient::get(QString path, qint64 timeoutMs)
{
    return post(std::move(path), QByteArray(), timeoutMs);
}

Task<HttpReply> HttpClient::post(QString path, QByteArray body, qint64 timeoutMs)
{
    const QList<HttpRequest> requests(1, HttpRequest{path, body});
    const auto exchange = open(requests, {});
    const qint64 deadlineUs = monotonicUs() + timeoutMs * 1000;
    ResponseParser parser;
    HttpReply reply;
    while (monotonicUs() < deadlineUs) {
        const QList<WireEvent> events = co_await exchange->next((deadlineUs - monotonicUs()) / 1000 + 1);
        for (const WireEvent& event : events) {
            if (!absorb(event, parser, reply))
                continue;
            reply.status = reply.failure.isEmpty() ? parser.status() : 0;
            reply.server = parser.header("Server");
            co_return reply;
        }
    }
    reply.failure = text("no reply within %1", roughDuration(static_cast<double>(timeoutMs) / 1000));
    co_return reply;
}

std::unique_ptr<Exchange> HttpClient::open(const QList<HttpRequest>& requests, WireTiming timing)
{
    QList<QByteArray> serialized;
    for (const HttpRequest& request : requests) {
        QByteArray head = (request.body.isEmpty() ? "GET " : "POST ") + (m_endpoint.prefix + request.path).toUtf8() +
                          " HTTP/1.1\r\nHost: " + m_endpoint.authority().toUtf8() +
                          "\r\nUser-Agent: Twinbench/" TWINBENCH_VERSION
                          "\r\nAccept: */*\r\nAccept-Encoding: identity\r\nConnection: close\r\n";
        if (!m_apiKey.isEmpty())
            head += "Authorization: Bearer " + m_apiKey.simplified().toUtf8() + "\r\n";
        if (!request.body.isEmpty())
            head +=
                "Content-Type: application/json\r\nContent-Length: " + QByteArray::number(request.body.size()) + "\r\n";
        serialized << head + "\r\n" + request.body;
    }
    return std::make_unique<Exchange>(m_thread, m_endpoint, std::move(serialized), timing);
}

} // namespace twinbench
