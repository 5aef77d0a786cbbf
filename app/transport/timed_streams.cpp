#include "app/transport/timed_streams.h"

#include "app/platform/platform.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A number that rises with each token and with each step of a prefill, on any stream.
double progressMark(const std::vector<StreamReader>& readers)
{
    double mark = 0;
    for (const StreamReader& reader : readers)
        mark += static_cast<double>(reader.report().events.gapsUs.size()) + reader.report().prefillShare.value_or(0);
    return mark;
}

bool isRunning(const StreamReader& reader)
{
    return !reader.report().ending;
}

/// The first few events may be a server's fixed prefix, with the prefill still to come.
bool mayBePrefilling(const StreamReader& reader)
{
    return isRunning(reader) && reader.report().events.gapsUs.size() < 4;
}

} // namespace

Task<> runStreams(HttpClient& client, const QList<HttpRequest>& requests, std::vector<StreamReader>& readers,
                  StreamDeadlines deadlines, const std::function<void()>& tick, int batchMs)
{
    // Events that are still being collected must not pass for a stall.
    const qint64 longestBatchMs = std::min(deadlines.prefillMs, deadlines.decodeMs) / 8;
    const auto exchange = client.open(requests, static_cast<int>(std::min<qint64>(batchMs, longestBatchMs)));
    double mark = 0;
    qint64 progressUs = platform::awakeUs();
    while (std::any_of(readers.begin(), readers.end(), isRunning)) {
        const QList<WireEvent> events = co_await exchange->next(std::min<qint64>(1000, deadlines.decodeMs));
        for (const WireEvent& event : events)
            readers[event.stream].read(event);
        if (const double reached = progressMark(readers); reached > mark) {
            mark = reached;
            progressUs = platform::awakeUs();
        }
        const qint64 allowedMs =
            std::any_of(readers.begin(), readers.end(), mayBePrefilling) ? deadlines.prefillMs : deadlines.decodeMs;
        if (platform::awakeUs() - progressUs > allowedMs * 1000) {
            for (StreamReader& reader : readers)
                reader.giveUp(
                    text("The server made no progress for %1.", roughDuration(static_cast<double>(allowedMs) / 1000)));
        }
        tick();
    }
}

} // namespace twinbench
