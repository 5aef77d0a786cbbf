#include "models/logs/analysis/log_delivery.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

namespace twinbench {
namespace {

/// Finds the highest mean throughput over each length in `logPeakSeconds`, by moving sums over the tokens of each
/// second.
class PeakFinder {
public:
    explicit PeakFinder(const std::vector<double>& clockChanges)
        : m_nextClockChange(clockChanges.begin()), m_clockChangesEnd(clockChanges.end())
    {
    }

    void add(double first, double count, double tokens)
    {
        // An interval must not span two unrelated clocks, so the sums start again where the clock changes.
        for (; m_nextClockChange != m_clockChangesEnd && *m_nextClockChange <= first; ++m_nextClockChange)
            m_next = -std::numeric_limits<double>::infinity();
        if (first - m_next >= longest) {
            m_recent = {};
            m_sums = {};
        } else {
            push(first - m_next, 0);
        }
        push(count, tokens);
        m_next = first + count;
    }

    std::array<double, 3> bestTps{};

private:
    static constexpr int longest = logPeakSeconds.back();

    void push(double count, double tokens)
    {
        for (int second = 0; second < count && second < longest; ++second) {
            for (size_t length = 0; length < m_sums.size(); ++length) {
                m_sums[length] += tokens - m_recent[(m_at + longest - logPeakSeconds[length]) % longest];
                bestTps[length] = std::max(bestTps[length], m_sums[length] / logPeakSeconds[length]);
            }
            m_recent[m_at] = tokens;
            m_at = (m_at + 1) % longest;
        }
    }

    std::vector<double>::const_iterator m_nextClockChange;
    std::vector<double>::const_iterator m_clockChangesEnd;
    std::array<double, longest> m_recent{};
    std::array<double, 3> m_sums{};
    int m_at = 0;
    double m_next = -std::numeric_limits<double>::infinity();
};

} // namespace

std::vector<LogWork> logWork(const LogScope& scope, LogPhase phase)
{
    std::vector<LogWork> work;
    const auto add = [&](const auto& place, double milliseconds, int tokens) {
        const auto end = scope.axis.timeOf(place);
        const auto seconds = static_cast<float>(milliseconds / 1000);
        if (end && *end - seconds < *end && scope.holds(place))
            work.push_back({*end - seconds, seconds, static_cast<float>(tokens)});
    };
    if (phase == LogPhase::httpRequest) {
        // An access line's time is only exact to the second, so one second is taken off the duration. The request was
        // certainly running for the rest.
        for (const LogAccess& access : scope.log.accesses)
            add(access, access.durationMs.orZero() - 1000, 0);
    } else if (scope.axis.extent()) {
        work.reserve(scope.log.requests.size());
        for (const LogRequest& request : scope.log.requests) {
            const double prefillMs = phase == LogPhase::decode ? 0 : request.prefillMs.orZero();
            add(request, prefillMs + request.decodeMs.orZero(), std::max(0, *request.outputTokens - 1));
        }
    }
    std::sort(work.begin(), work.end(), [](const LogWork& a, const LogWork& b) { return a.from < b.from; });
    return work;
}

void forEachLogStretch(const std::vector<LogWork>& work, Interval range,
                       const std::function<void(Interval, int, double)>& visit)
{
    using EndAndRate = std::pair<double, double>;
    std::priority_queue<EndAndRate, std::vector<EndAndRate>, std::greater<>> active;
    double now = 0;
    double tps = 0;
    for (auto next = work.begin(); next != work.end() || !active.empty();) {
        const bool begins = next != work.end() && (active.empty() || next->from < active.top().first);
        const double then = begins ? next->from : active.top().first;
        const Interval stretch{std::max(now, range.low), std::min(then, range.high)};
        if (!active.empty() && stretch.high > stretch.low)
            visit(stretch, static_cast<int>(active.size()), std::max(0.0, tps));
        now = then;
        if (begins) {
            const double rate = static_cast<double>(next->tokens) / next->seconds;
            tps = active.empty() ? rate : tps + rate;
            active.emplace(next->to(), rate);
            ++next;
        } else {
            tps -= active.top().second;
            active.pop();
        }
    }
}

void forEachLogSecond(const std::vector<LogWork>& work, Interval range,
                      const std::function<void(double, double, double)>& visit)
{
    double second = 0;
    double tokens = 0;
    const auto moveTo = [&](double next) {
        if (next != second && tokens > 0)
            visit(second, 1, std::exchange(tokens, 0));
        second = next;
    };
    forEachLogStretch(work, range, [&](Interval stretch, int, double tps) {
        const double first = std::floor(stretch.low);
        const double last = std::floor(stretch.high);
        moveTo(first);
        tokens += tps * (std::min(stretch.high, first + 1) - stretch.low);
        if (last == first)
            return;
        moveTo(last);
        if (last > first + 1)
            visit(first + 1, last - first - 1, tps);
        tokens = tps * (stretch.high - last);
    });
    moveTo(second + 1);
}

std::optional<LogDelivery> logDelivery(const LogScope& scope)
{
    const Interval range = scope.range();
    const double covered = scope.axis.secondsWithin(range);
    LogDelivery delivery;
    double busy = 0;
    forEachLogStretch(logWork(scope, LogPhase::prefillAndDecode), range,
                      [&](Interval stretch, int, double) { busy += stretch.high - stretch.low; });

    const std::vector<LogWork> decodes = logWork(scope, LogPhase::decode);
    std::vector<double>& secondsAt = delivery.secondsAtConcurrency;
    forEachLogStretch(decodes, range, [&](Interval stretch, int requests, double tps) {
        const double seconds = stretch.high - stretch.low;
        if (std::ssize(secondsAt) <= requests)
            secondsAt.resize(requests + 1);
        secondsAt[requests] += seconds;
        delivery.overlap += requests * seconds;
        delivery.decodingTps += tps * seconds;
    });
    const double decoding = std::accumulate(secondsAt.begin(), secondsAt.end(), 0.0);
    if (decoding <= 0 || covered <= 0)
        return std::nullopt;
    secondsAt.front() = std::max(0.0, covered - decoding);
    delivery.overlap /= decoding;
    delivery.decodingTps /= decoding;
    delivery.dutyCycle = std::min(1.0, decoding / covered);
    delivery.busyShare = std::min(1.0, busy / covered);

    PeakFinder peaks(scope.axis.clockChanges());
    forEachLogSecond(decodes, range,
                     [&](double first, double count, double tokens) { peaks.add(first, count, tokens); });
    delivery.bestTps = peaks.bestTps;
    return delivery;
}

} // namespace twinbench
