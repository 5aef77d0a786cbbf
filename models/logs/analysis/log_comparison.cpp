#include "models/logs/analysis/log_comparison.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// The significance level: a result that is at least this likely by chance is not reported as a change.
/// Below, the "exposure" of a log is how much opportunity it had for trouble, counted in requests or in seconds.
constexpr double significanceLevel = 0.05;

double exposedRequests(const LogSummary& side)
{
    return static_cast<double>(std::max(side.requests, side.httpRequests));
}

/// Zero (unknown) if some requests have no time: their trouble would be counted, but not the time in which it occurred.
double exposedSeconds(const LogSummary& side)
{
    return side.undatedRequests == 0 ? side.seconds.value_or(0) : 0;
}

LogTroubleRate troubleRateOf(const LogSummary& side, LogTrouble trouble)
{
    const LogTroubleSum* sum = side.find(trouble);
    LogTroubleRate rate{sum ? sum->count : 0};
    if (exposedRequests(side) > 0)
        rate.perRequest = static_cast<double>(rate.count) / exposedRequests(side);
    if (exposedSeconds(side) > 0)
        rate.perHour = static_cast<double>(rate.count) * 3600 / exposedSeconds(side);
    return rate;
}

/// The binomial probability that at most `some` of `all` events fall on the side that has `share` of the exposure.
double chanceOfAtMost(qint64 some, qint64 all, double share)
{
    double chance = 0;
    double logTerm = static_cast<double>(all) * std::log1p(-share);
    for (qint64 events = 0; events <= some; ++events) {
        chance += std::exp(logTerm);
        logTerm += std::log(static_cast<double>(all - events) / static_cast<double>(events + 1) * share / (1 - share));
    }
    return chance;
}

/// How much exposure without trouble is needed to show that the trouble is gone, after `events` occurred in the
/// exposure `earlier`. At an unchanged rate, all events fall before a further exposure x with probability (earlier /
/// (earlier + x))^events. This returns the x at which that equals the significance level.
double cleanExposureNeeded(double earlier, double events)
{
    return earlier * std::expm1(-std::log(significanceLevel) / std::max(1.0, events));
}

/// For trouble that occurred before but not after: decides between `gone` and `tooEarly`.
void judgeAbsence(LogTroubleChange& change, const LogSummary& before, const LogSummary& after)
{
    const LogTroubleSum& sum = *before.find(change.trouble);
    if (exposedRequests(before) > 0) {
        const double events = std::min(static_cast<double>(sum.count), exposedRequests(before));
        if (const double lacking =
                std::ceil(cleanExposureNeeded(exposedRequests(before), events) - exposedRequests(after));
            lacking > 0)
            change.waitRequests = static_cast<qint64>(lacking);
    }
    const bool isTimed = exposedSeconds(before) > 0 && exposedSeconds(after) > 0;
    if (isTimed) {
        if (const double lacking =
                cleanExposureNeeded(exposedSeconds(before), static_cast<double>(sum.bursts)) - exposedSeconds(after);
            lacking > 0)
            change.waitSeconds = lacking;
    }
    if (change.waitRequests || change.waitSeconds)
        change.verdict = LogVerdict::tooEarly;
    else if (isTimed || exposedRequests(before) > 0)
        change.verdict = LogVerdict::gone;
}

/// For trouble that still occurs: a two-sided binomial test of whether its rate changed.
LogVerdict judgeRates(const LogTroubleChange& change, const LogSummary& before, const LogSummary& after)
{
    const bool byRequest = exposedRequests(before) > 0 && exposedRequests(after) > 0;
    const auto exposure = byRequest ? exposedRequests : exposedSeconds;
    if (exposure(before) <= 0 || exposure(after) <= 0)
        return LogVerdict::unresolved;
    // Incidents in one burst or one request are not independent, so the counts are divided by the mean size of such a
    // cluster.
    double clusterSize = std::max({1.0, change.before.perRequest.value_or(0), change.after.perRequest.value_or(0)});
    for (const LogSummary* side : {&before, &after}) {
        if (const LogTroubleSum* sum = side->find(change.trouble))
            clusterSize = std::max(clusterSize, static_cast<double>(sum->count) / static_cast<double>(sum->bursts));
    }
    const qint64 earlier = std::llround(static_cast<double>(change.before.count) / clusterSize);
    const qint64 later = std::llround(static_cast<double>(change.after.count) / clusterSize);
    const double share = exposure(after) / (exposure(before) + exposure(after));
    if (chanceOfAtMost(later, earlier + later, share) < significanceLevel / 2)
        return LogVerdict::fewer;
    return chanceOfAtMost(earlier, earlier + later, 1 - share) < significanceLevel / 2 ? LogVerdict::more
                                                                                       : LogVerdict::unresolved;
}

} // namespace

LogComparison compareLogs(LogSummary before, LogSummary after, const QString& basis)
{
    std::vector<LogTroubleChange> changes;
    for (size_t kind = 0; kind < EnumNames<LogTrouble>::names.size(); ++kind) {
        const auto trouble = static_cast<LogTrouble>(kind);
        LogTroubleChange change{trouble, troubleRateOf(before, trouble), troubleRateOf(after, trouble)};
        if (change.after.count > 0)
            change.verdict = judgeRates(change, before, after);
        else if (change.before.count > 0)
            judgeAbsence(change, before, after);
        else
            continue;
        changes.push_back(change);
    }
    return {basis, std::move(before), std::move(after), std::move(changes)};
}

Result<LogComparison> splitLog(const ServerLog& log, const LogAxis& axis, const QString& where)
{
    const auto cut = findLogCut(log, axis, where);
    if (!cut)
        return cut.error();
    LogComparison comparison = compareLogs(summariseLog({log, axis, *cut, false}),
                                           summariseLog({log, axis, *cut, true}), "split at " + cut->label);
    comparison.cutTime = cut->time;
    return comparison;
}

} // namespace twinbench
