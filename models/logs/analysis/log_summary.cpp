#include "models/logs/analysis/log_summary.h"

#include "models/common/statistics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

namespace twinbench {
namespace {

constexpr size_t troubleExamples = 20;
constexpr double longestBurstSeconds = 600;

std::optional<LogDistribution> distributionOf(std::vector<double> values)
{
    if (values.empty())
        return std::nullopt;
    const auto at = [&](double share) { return *quantileInPlace(values, share); };
    return LogDistribution{std::ssize(values), at(0.5), at(0.1), at(0.9),
                           *std::max_element(values.begin(), values.end())};
}

template <class Records, class Figure>
std::optional<LogDistribution> distributionOver(const LogScope& scope, const Records& records, Figure figure)
{
    std::vector<double> values;
    values.reserve(records.size());
    for (const auto& record : records) {
        if (const std::optional<double> value = std::invoke(figure, record); value && scope.holds(record))
            values.push_back(*value);
    }
    return distributionOf(std::move(values));
}

std::optional<double> shareOf(double part, double whole)
{
    return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

void sumRequests(const LogScope& scope, LogSummary& summary)
{
    double cached = 0;
    double prompts = 0;
    auto drafted = static_cast<double>(scope.cut ? 0 : scope.log.tally.draftedTokens);
    auto accepted = static_cast<double>(scope.cut ? 0 : scope.log.tally.acceptedTokens);
    for (const LogRequest& request : scope.log.requests) {
        if (!scope.holds(request))
            continue;
        ++summary.requests;
        summary.shortDecodes += request.outputTokens && *request.outputTokens < fewestTokensForLogRate;
        summary.shortPrefills += request.processedTokens && *request.processedTokens < fewestTokensForLogRate;
        summary.undatedRequests += !scope.axis.timeOf(request);
        summary.untimedDecodes += *request.outputTokens >= fewestTokensForLogRate && !request.decodeMs;
        summary.ttftStepMs = std::max(summary.ttftStepMs, request.prefillStepTenths * 100.0);
        if (request.prefillMs && request.decodeMs) {
            summary.prefillMs = summary.prefillMs.value_or(0) + *request.prefillMs;
            summary.decodeMs = summary.decodeMs.value_or(0) + *request.decodeMs;
        }
        if (const auto prompt = request.promptTokens()) {
            summary.requestsWithCacheCount += request.cachedTokens ? 1 : 0;
            summary.cachedShareIsFloor |= !request.cachedTokens;
            prompts += *prompt;
            cached += request.cachedTokens.orZero();
        }
        drafted += request.draftedTokens.orZero();
        accepted += request.acceptedTokens.orZero();
    }
    summary.cachedShare = summary.requestsWithCacheCount > 0 ? shareOf(cached, prompts) : std::nullopt;
    summary.draftAcceptance = shareOf(accepted, drafted);
}

LogPartials sumPartials(const LogScope& scope)
{
    if (scope.log.tally.partialRequests == 0)
        return {};
    LogPartials partials{.areAll = scope.log.isAllPartial()};
    std::vector<double> decodes;
    std::vector<double> prefills;
    for (const LogRequest& request : scope.log.requests) {
        if (!request.isPartial || !scope.holds(static_cast<const LogPlace&>(request)))
            continue;
        ++partials.count;
        if (const auto tps = request.decodeTps())
            decodes.push_back(*tps);
        if (const auto tps = request.prefillTps())
            prefills.push_back(*tps);
    }
    partials.decodeTps = distributionOf(std::move(decodes));
    partials.prefillTps = distributionOf(std::move(prefills));
    return partials;
}

std::vector<LogContextBand> contextBands(const LogScope& scope)
{
    std::map<qint64, std::vector<quint32>> members;
    quint32 index = 0;
    for (const LogRequest& request : scope.log.requests) {
        if (const auto prompt = request.promptTokens(); prompt && scope.holds(request))
            members[std::bit_ceil(static_cast<quint32>(std::max(*prompt, 512)))].push_back(index);
        ++index;
    }
    std::vector<LogContextBand> bands;
    for (const auto& band : members) {
        const auto spread = [&](auto figure) {
            std::vector<double> values;
            values.reserve(band.second.size());
            for (const quint32 member : band.second) {
                if (const auto value = (scope.log.requests[member].*figure)())
                    values.push_back(*value);
            }
            return distributionOf(std::move(values));
        };
        bands.push_back({band.first, std::ssize(band.second), spread(&LogRequest::promptTokens)->median,
                         spread(&LogRequest::decodeTps), spread(&LogRequest::prefillTps), spread(&LogRequest::ttftMs),
                         spread(&LogRequest::promptOverTtftTps)});
    }
    return bands;
}

std::optional<LogDistribution> aloneDecodeTps(const LogScope& scope)
{
    std::vector<Interval> crowded;
    forEachLogStretch(logWork(scope, LogPhase::prefillAndDecode), scope.range(),
                      [&](Interval stretch, int requests, double) {
                          if (requests > 1 && !crowded.empty() && crowded.back().high == stretch.low)
                              crowded.back().high = stretch.high;
                          else if (requests > 1)
                              crowded.push_back(stretch);
                      });
    return distributionOver(scope, scope.log.requests, [&](const LogRequest& request) -> std::optional<double> {
        const auto end = scope.axis.timeOf(request);
        // A timestamp is written slightly after its event, so an overlap within 1% of either end of the decode is
        // ignored.
        const double edge = request.decodeMs.orZero() / 1000 * 0.01;
        const double start = end.value_or(0) - request.decodeMs.orZero() / 1000;
        const auto next = std::partition_point(crowded.begin(), crowded.end(),
                                               [&](Interval each) { return each.high <= start + edge; });
        return end && (next == crowded.end() || next->low >= *end - edge) ? request.decodeTps() : std::nullopt;
    });
}

std::vector<LogTroubleSum> sumTrouble(const LogScope& scope, double seconds)
{
    constexpr size_t kinds = EnumNames<LogTrouble>::names.size();
    const double block = std::clamp(seconds / 20, 1.0, longestBurstSeconds);
    std::vector<LogTroubleSum> sums(kinds);
    std::array<std::optional<double>, kinds> lastBlocks;
    size_t next = 0;
    for (const LogIncident& incident : scope.log.incidents) {
        const size_t index = next++;
        if (!scope.holds(incident))
            continue;
        const auto kind = static_cast<size_t>(incident.trouble);
        LogTroubleSum& sum = sums[kind];
        sum.trouble = incident.trouble;
        ++sum.count;
        sum.lines += incident.lines;
        if (incident.costMs)
            sum.costMs = sum.costMs.value_or(0) + *incident.costMs;
        if (const double amount = *incident.amount; incident.amount) {
            const Interval range = sum.amountRange.value_or(Interval{amount, amount});
            sum.amountRange = Interval{std::min(range.low, amount), std::max(range.high, amount)};
            sum.amountSum += amount;
        }
        if (sum.examples.size() < troubleExamples)
            sum.examples.push_back(index);
        const auto time = scope.axis.timeOf(incident);
        const auto current = time ? std::optional(std::floor(*time / block)) : std::nullopt;
        sum.bursts += !current || current != lastBlocks[kind];
        lastBlocks[kind] = current;
    }
    std::erase_if(sums, [](const LogTroubleSum& sum) { return sum.count == 0; });
    for (LogTroubleSum& sum : sums) {
        // Each incident without a time counted as a burst, but there cannot be more bursts than blocks of time.
        if (seconds > 0)
            sum.bursts = std::min(sum.bursts, static_cast<qint64>(std::min(seconds / block, 1e15)) + 1);
    }
    return sums;
}

void sumAccessesAndIntervals(const LogScope& scope, LogSummary& summary)
{
    const ServerLog& log = scope.log;
    for (const LogAccess& access : log.accesses) {
        summary.httpRequests += scope.holds(access);
        summary.failedHttpRequests += access.failed && scope.holds(access);
    }
    summary.httpMs = distributionOver(scope, log.accesses, [](const LogAccess& access) {
        return access.failed ? std::nullopt : access.durationMs.get();
    });
    summary.wholeTps = distributionOver(scope, log.accesses, &LogAccess::wholeTps);
    for (const LogInterval& interval : log.intervals) {
        if (scope.holds(interval)) {
            ++summary.intervals;
            summary.mostRunning = std::max(summary.mostRunning, interval.running.get());
        }
    }
    const auto above0 = [](double value) { return value > 0 ? std::optional(value) : std::nullopt; };
    summary.intervalGenerationTps = distributionOver(
        scope, log.intervals, [&](const LogInterval& interval) { return above0(interval.generationTps); });
    summary.intervalPromptTps =
        distributionOver(scope, log.intervals, [&](const LogInterval& interval) { return above0(interval.promptTps); });
}

} // namespace

std::optional<double> LogSummary::prefillShare() const
{
    return prefillMs ? shareOf(*prefillMs, *prefillMs + *decodeMs) : std::nullopt;
}

const LogTroubleSum* LogSummary::find(LogTrouble kind) const
{
    const auto found =
        std::find_if(trouble.begin(), trouble.end(), [&](const LogTroubleSum& sum) { return sum.trouble == kind; });
    return found == trouble.end() ? nullptr : &*found;
}

LogSummary summariseLog(const LogScope& scope)
{
    LogSummary summary;
    sumRequests(scope, summary);
    sumAccessesAndIntervals(scope, summary);
    const bool isCutWithoutTime = scope.cut && !scope.cut->time;
    if (const double seconds = scope.axis.secondsWithin(scope.range()); seconds > 0 && !isCutWithoutTime)
        summary.seconds = seconds;
    summary.decodeTps = distributionOver(scope, scope.log.requests, &LogRequest::decodeTps);
    summary.prefillTps = distributionOver(scope, scope.log.requests, &LogRequest::prefillTps);
    summary.ttftMs = distributionOver(scope, scope.log.requests, &LogRequest::ttftMs);
    for (const LogKind kind : {LogKind::oMlx, LogKind::vllmMlx, LogKind::rapidMlx})
        summary.ttftIncludesQueue |= scope.log.kinds.contains(kind);
    // Most logs give the cached tokens of every request, and a pass over millions of them is spared.
    if (summary.requestsWithCacheCount < summary.requests)
        summary.promptOverTtftTps = distributionOver(scope, scope.log.requests, &LogRequest::promptOverTtftTps);
    summary.partials = sumPartials(scope);
    summary.byContext = contextBands(scope);
    summary.delivery = summary.seconds ? logDelivery(scope) : std::nullopt;
    if (summary.delivery)
        summary.aloneDecodeTps = aloneDecodeTps(scope);
    summary.trouble = sumTrouble(scope, summary.seconds.value_or(0));
    return summary;
}

} // namespace twinbench
