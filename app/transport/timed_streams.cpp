#include "app/transport/timed_streams.h"

#include "app/platform/platform.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A number that rises with each token, each step of a prefill and each finish, on any stream.
double progressMark(const std::vector<StreamReader>& readers)
{
    double mark = 0;
    for (const StreamReader& reader : readers) {
        const StreamReport& report = reader.report();
        mark += static_cast<double>(report.events.gapsUs.size() + !report.finishReason.isEmpty()) +
                report.prefillShare.value_or(0);
    }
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

qint64 allowedSilenceMs(const std::vector<StreamReader>& readers, const StreamDeadlines& deadlines)
{
    constexpr qint64 forEndMarkerMs = 900;
    constexpr qint64 forCountsMs = 5000;
    qint64 allowedMs = 0;
    for (const StreamReader& reader : readers) {
        if (reader.awaitsOnlyItsEnd())
            allowedMs =
                std::max(allowedMs, std::min(deadlines.decodeMs,
                                             reader.report().usage.outputTokens ? forEndMarkerMs : forCountsMs));
        else if (isRunning(reader))
            allowedMs = std::max(allowedMs, mayBePrefilling(reader) ? deadlines.prefillMs : deadlines.decodeMs);
    }
    return allowedMs;
}

} // namespace

Task<> runStreams(HttpClient& client, const QList<HttpRequest>& requests, std::vector<StreamReader>& readers,
                  StreamDeadlines deadlines, const std::function<void()>& tick, WireTiming timing)
{
    // Events that are still being collected must not pass for a stall.
    const qint64 longestBatchMs = std::min(deadlines.prefillMs, deadlines.decodeMs) / 8;
    timing.batchMs = static_cast<int>(std::min<qint64>(timing.batchMs, longestBatchMs));
    const auto exchange = client.open(requests, timing);
    double mark = 0;
    // A longer turn of the loop means that this process stood still, which is not the server's silence.
    constexpr qint64 longestTurnUs = 2'000'000;
    qint64 lookedUs = platform::awakeUs();
    qint64 silentUs = 0;
    while (std::any_of(readers.begin(), readers.end(), isRunning)) {
        const QList<WireEvent> events = co_await exchange->next(std::min<qint64>(1000, deadlines.decodeMs));
        for (const WireEvent& event : events)
            readers[event.stream].read(event);
        const qint64 nowUs = platform::awakeUs();
        silentUs += std::min(nowUs - std::exchange(lookedUs, nowUs), longestTurnUs);
        if (const double reached = progressMark(readers); reached > mark) {
            mark = reached;
            silentUs = 0;
        }
        if (const qint64 allowedMs = allowedSilenceMs(readers, deadlines); silentUs > allowedMs * 1000) {
            for (StreamReader& reader : readers)
                reader.giveUp(
                    text("The server made no progress for %1.", roughDuration(static_cast<double>(allowedMs) / 1000)));
        }
        tick();
    }
}

} // namespace twinbench
