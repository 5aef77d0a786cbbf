#include "models/records/timing.h"

#include "models/common/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace twinbench {
namespace {

struct Arrival {
    /// When the arrival before it ended, and how long the wait was from then.
    qint64 waitStartUs = 0;
    qint64 waitUs = 0;
    int events = 1;
};

std::vector<Arrival> arrivalsOf(const std::vector<qint64>& gapsUs, qint64 spanUs)
{
    // A server that writes several events in a row needs a moment for each. A very fast model's gaps are as short,
    // so the limit also depends on the stream's own pace.
    constexpr qint64 longestWriteUs = 500;
    const qint64 togetherUs = std::min(longestWriteUs, spanUs / std::ssize(gapsUs) / 10);
    std::vector<Arrival> arrivals;
    arrivals.reserve(gapsUs.size());
    qint64 atUs = 0;
    for (const qint64 gapUs : gapsUs) {
        if (arrivals.empty() || gapUs > togetherUs)
            arrivals.push_back({atUs, gapUs});
        else
            ++arrivals.back().events;
        atUs += gapUs;
    }
    return arrivals;
}

void measureWaits(StreamTiming& timing, std::span<const Arrival> later)
{
    // Shorter waits than these are the ordinary jitter of a machine.
    constexpr qint64 shortestPauseUs = 50'000;
    constexpr double shortestPauseInGaps = 5;
    std::vector<double> gapsUs;
    gapsUs.reserve(later.size());
    for (const Arrival& arrival : later)
        gapsUs.push_back(static_cast<double>(arrival.waitUs) / arrival.events);
    timing.usualGapUs = median(std::move(gapsUs)).value_or(0);
    for (const Arrival& arrival : later) {
        const double usualUs = timing.usualGapUs * arrival.events;
        const double lostUs = static_cast<double>(arrival.waitUs) - usualUs;
        if (arrival.waitUs < shortestPauseUs || lostUs < (shortestPauseInGaps - 1) * timing.usualGapUs)
            continue;
        timing.pausedUs += std::llround(lostUs);
        if (arrival.waitUs > timing.longestPauseUs) {
            timing.longestPauseUs = arrival.waitUs;
            timing.longestPauseStartUs = arrival.waitStartUs;
        }
    }
}

} // namespace

std::vector<double> tokensPerEvent(const TokenEvents& events, std::optional<int> total)
{
    const size_t count = events.gapsUs.size();
    if (events.tokens.size() == count)
        return {events.tokens.begin(), events.tokens.end()};
    const auto evenly = static_cast<double>(total.value_or(static_cast<int>(count))) / static_cast<double>(count);
    std::vector<double> tokens(count, evenly);
    const double bytes = std::accumulate(events.textBytes.begin(), events.textBytes.end(), 0.0);
    if (evenly <= 1 || bytes <= 0 || events.textBytes.size() != count)
        return tokens;
    for (size_t index = 0; index < count; ++index)
        tokens[index] = *total * (events.textBytes[index] / bytes);
    return tokens;
}

StreamTiming timeStream(const TokenEvents& events, std::optional<int> total)
{
    const std::vector<qint64>& gaps = events.gapsUs;
    StreamTiming timing;
    timing.eventCount = static_cast<int>(gaps.size());
    if (gaps.empty())
        return timing;
    timing.firstUs = gaps.front();
    timing.lastUs = std::accumulate(gaps.begin(), gaps.end(), qint64{0});
    const std::vector<Arrival> arrivals = arrivalsOf(gaps, timing.lastUs - timing.firstUs);
    timing.arrivals = static_cast<int>(arrivals.size());
    timing.firstArrivalEvents = arrivals.front().events;
    measureWaits(timing, {arrivals.data() + 1, arrivals.size() - 1});

    const std::vector<double> tokens = tokensPerEvent(events, total);
    timing.tokens = total.value_or(static_cast<int>(std::lround(std::accumulate(tokens.begin(), tokens.end(), 0.0))));
    const int together = timing.firstArrivalEvents;
    auto first = static_cast<int>(std::lround(std::accumulate(tokens.begin(), tokens.begin() + together, 0.0)));
    if (timing.tokens >= timing.eventCount)
        first = std::clamp(first, together, timing.tokens - (timing.eventCount - together));
    timing.firstTokens = std::max(1, first);

    constexpr size_t earlyEvents = 4;
    qint64 arrival = gaps.front();
    for (size_t index = 1; index < std::min(gaps.size(), earlyEvents); arrival += gaps[index++]) {
        if (gaps[index] > timing.earlyGapUs) {
            timing.earlyGapUs = gaps[index];
            timing.earlyGapStartUs = arrival;
        }
    }
    return timing;
}

} // namespace twinbench
