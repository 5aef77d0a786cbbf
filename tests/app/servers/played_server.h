#pragma once

#include "tests/support/scripted_server.h"

#include <algorithm>

namespace twinbench::test {

/// Answers these paths with these bodies, and leaves the rest to the scripted server.
inline std::function<std::optional<Reply>(const Request&)> routes(const QMap<QByteArray, QByteArray>& bodies)
{
    return [bodies](const Request& request) {
        const auto body = bodies.find(request.path.split('?').first());
        return body == bodies.end() ? std::nullopt : std::optional(Reply::plain(*body));
    };
}

/// Replies that a test changes while its server runs.
class ChangingRoutes {
public:
    explicit ChangingRoutes(QMap<QByteArray, QByteArray> bodies = {}) : m_bodies(std::move(bodies)) {}

    void set(const QByteArray& path, const QByteArray& body)
    {
        const std::lock_guard lock(m_mutex);
        m_bodies[path] = body;
    }

    void replace(const QByteArray& before, const QByteArray& after)
    {
        const std::lock_guard lock(m_mutex);
        for (QByteArray& body : m_bodies)
            body.replace(before, after);
    }

    /// `program` is sent as the Server header.
    std::function<std::optional<Reply>(const Request&)> route(const QByteArray& program = {})
    {
        return [this, program](const Request& request) {
            const std::lock_guard lock(m_mutex);
            std::optional<Reply> reply = routes(m_bodies)(request);
            if (reply && !program.isEmpty())
                reply->headers = "Server: " + program + "\r\n";
            return reply;
        };
    }

private:
    std::mutex m_mutex;
    QMap<QByteArray, QByteArray> m_bodies;
};

/// Adds an event with these fields just before the end of the stream.
inline void addLastEvent(Reply& reply, const QByteArray& json)
{
    reply.pieces.last().bytes.replace("data: [DONE]", "data: " + json + "\n\ndata: [DONE]");
}

inline int requestsTo(const ScriptedServer& server, const QByteArray& path)
{
    const QList<Request> requests = server.requests();
    return static_cast<int>(
        std::count_if(requests.begin(), requests.end(), [&](const Request& request) { return request.path == path; }));
}

} // namespace twinbench::test
