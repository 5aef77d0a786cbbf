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
