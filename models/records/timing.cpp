#include "models/records/timing.h"

#include "models/common/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {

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

StreamTiming timeStream(const TrialRecord& trial)
{
    const std::vector<qint64>& gaps = trial.events.gapsUs;
    StreamTiming timing;
    timing.eventCount = static_cast<int>(gaps.size());
    if (gaps.empty())
        return timing;
    timing.firstUs = gaps.front();
    timing.lastUs = std::accumulate(gaps.begin(), gaps.end(), qint64{0});
    timing.medianGapUs = median({gaps.begin() + 1, gaps.end()}).value_or(0);

    const std::vector<double> tokens = tokensPerEvent(trial.events, trial.usage.outputTokens);
    timing.tokens = trial.usage.outputTokens.value_or(
        static_cast<int>(std::lround(std::accumulate(tokens.begin(), tokens.end(), 0.0))));
    // Events that arrived in the same read as the first count as part of it, since no decode time lies between them.
    const int together =
        static_cast<int>(std::find_if(gaps.begin() + 1, gaps.end(), [](qint64 gap) { return gap > 0; }) - gaps.begin());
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
