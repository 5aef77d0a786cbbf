#pragma once

#include "app/transport/http_client.h"
#include "app/transport/stream_reader.h"

#include <functional>

namespace twinbench {

/// How long a round may go without progress on any stream. A token or a rise in prefill progress counts; a keep-alive
/// does not.
struct StreamDeadlines {
    qint64 prefillMs = 0;
    qint64 decodeMs = 0;
};

/// Sends the requests together, and returns when every reader has an ending. The readers are brought up to date, and
/// `tick` is called, about once a batch while events arrive, and at least once a second.
Task<> runStreams(HttpClient& client, const QList<HttpRequest>& requests, std::vector<StreamReader>& readers,
                  StreamDeadlines deadlines, const std::function<void()>& tick, WireTiming timing = {40});

} // namespace twinbench
