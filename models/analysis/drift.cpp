#include "models/analysis/drift.h"

#include "models/analysis/metrics.h"
#include "models/analysis/pass_checks.h"
#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

using TimedTrials = std::vector<const TrialResult*>;

/// Drift within a row compares two single trials, so these thresholds lie well above ordinary jitter.
constexpr double slowedBy = 1.25;
constexpr double smallestLossMs = 25;
/// In a pass, depth and heat rise together, so a smaller loss would already be taken for the cost of the context.
constexpr double passSlowedBy = 1.1;
constexpr double smallestLossInPassMs = 50;

constexpr std::array driftingMetrics{Metric::Ttft, Metric::Decode};

/// The time for which the metric stands: TTFT itself, or for decode, that of all tokens after the first.
std::optional<double> millisecondsOf(const TrialResult& trial, Metric metric)
{
    if (metric == Metric::Ttft)
        return climbs(trial.record->cell.mode) ? promptMsOf(trial) : trial.figures.ttftMs;
    const auto rate = trial.figures.decodeTps;
    return rate ? std::optional(1000.0 * std::max(1, trial.record->askedTokens - 1) / *rate) : std::nullopt;
}

std::vector<double> millisecondsOf(const TimedTrials& trials, Metric metric)
{
    std::vector<double> times;
    for (const TrialResult* trial : trials) {
        if (const auto time = millisecondsOf(*trial, metric))
            times.push_back(*time);
    }
    return times;
}

QString figureText(const TimedTrials& trials, Metric metric)
{
    // The time that was judged, which in a pass may be the server's own.
    if (metric == Metric::Ttft)
        return metricText(metric, median(millisecondsOf(trials, metric)));
    std::vector<double> figures;
    for (const TrialResult* trial : trials) {
        if (const auto figure = trial->figures.*metricInfo(metric).ofTrial)
            figures.push_back(*figure);
    }
    return metricText(metric, median(figures));
}

template <class Wanted>
TimedTrials acceptedAmong(const std::vector<RoundResult>& rounds, Wanted wanted)
{
    TimedTrials trials;
    for (const RoundResult& round : rounds) {
        if (round.status == Status::Accepted && wanted(round.streams.front()))
            trials.push_back(&round.streams.front());
    }
    return trials;
}

TimedTrials driftChecksIn(const RowResult& row, const Visit* visit)
{
    return acceptedAmong(row.preparation, [&](const TrialResult& trial) {
        return trial.record->role == Role::Sentinel && trial.visit.get() == visit;
    });
}

/// The accepted trials and drift checks that came before this check in its run, cell and launch, in order.
TimedTrials earlierLike(const RowResult& row, const TrialResult& check)
{
    const auto isLike = [&](const TrialResult& trial) {
        const TrialRecord& record = *trial.record;
        return (record.role == Role::Measure || record.role == Role::Sentinel || record.role == Role::Step) &&
               trial.number < check.number && record.launch() == check.record->launch() &&
               record.cell == check.record->cell && trial.visit->run == check.visit->run;
    };
    TimedTrials trials = acceptedAmong(row.preparation, isLike);
    if (const CellResult* cell = row.cell(check.record->cell)) {
        const TimedTrials measured = acceptedAmong(cell->rounds, isLike);
        trials.insert(trials.end(), measured.begin(), measured.end());
    }
    std::sort(trials.begin(), trials.end(), [](const auto* a, const auto* b) { return a->number < b->number; });
    return trials;
}

/// How many times as long the check took as the first trial like it. 1 if that is unknown or too little to matter.
/// Only in a pass can it be below 1.
double slowdownAt(const TrialResult& check, const TimedTrials& earlier, Metric metric)
{
    const auto then = earlier.empty() ? std::nullopt : millisecondsOf(*earlier.front(), metric);
    const auto now = millisecondsOf(check, metric);
    // A machine that got faster during a pass flattens its curve, as a slower one steepens it.
    if (then && now && climbs(check.record->cell.mode))
        return std::abs(*now - *then) > smallestLossInPassMs ? *now / *then : 1;
    return then && now && *now - *then > smallestLossMs ? *now / *then : 1;
}

/// The row's first drift check in the run. Null if it had none.
const TrialResult* firstCheckIn(const RowResult& row, const RunRecord& run)
{
    const TimedTrials checks = acceptedAmong(row.preparation, [&](const TrialResult& trial) {
        return trial.record->role == Role::Sentinel && trial.visit->run == run;
    });
    return checks.empty() ? nullptr : checks.front();
}

/// The accepted rounds of the row's closing check in that run: the drift checks of a last visit that measured nothing.
TimedTrials closingRounds(const RowResult& row, const RunRecord& run)
{
    const auto last = std::find_if(row.preparation.rbegin(), row.preparation.rend(),
                                   [&](const RoundResult& round) { return round.streams.front().visit->run == run; });
    const Visit* visit = last == row.preparation.rend() ? nullptr : last->streams.front().visit.get();
    const auto measuredThen = [&](const CellResult& cell) {
        return std::any_of(cell.rounds.begin(), cell.rounds.end(),
                           [&](const RoundResult& round) { return round.streams.front().visit.get() == visit; });
    };
    return std::any_of(row.cells.begin(), row.cells.end(), measuredThen) ? TimedTrials() : driftChecksIn(row, visit);
}

/// Set if every round of the closing check lies on one side of the row's earlier trials, and further from them than
/// a new launch explains.
std::optional<Finding> changeAtClosing(const RowResult& row, const TimedTrials& closing)
{
    constexpr double smallestChange = 1.07;
    constexpr double timesTheScatter = 4;
    const TimedTrials earlier = earlierLike(row, *closing.front());
    std::optional<Finding> largest;
    for (const Metric metric : driftingMetrics) {
        const std::vector<double> then = millisecondsOf(earlier, metric);
        const std::vector<double> now = millisecondsOf(closing, metric);
        if (then.empty() || now.empty())
            continue;
        const double usual = *median(then);
        const double limit = std::max(smallestChange, std::exp(timesTheScatter * std::sqrt(logSample(then).variance)));
        const auto [fastest, slowest] = std::minmax_element(now.begin(), now.end());
        const bool slowed = *fastest > std::max(usual * limit, usual + smallestLossMs);
        const bool quickened = *slowest < std::min(usual / limit, usual - smallestLossMs);
        const double factor = std::max(*median(now) / usual, usual / *median(now));
        if ((slowed || quickened) && (!largest || factor > largest->factor)) {
            largest = Finding{FindingCode::Drift,
                              text("%1 of the first row at %2 was %3, and %4 when measured again after the last row.",
                                   metricName(metric), tierText(closing.front()->record->cell.context),
                                   figureText(earlier, metric), figureText(closing, metric)),
                              factor};
        }
    }
    return largest;
}

/// Set if every row lost a little, too little for a finding of its own, and together they lost much.
std::optional<Finding> lossInEveryRow(const std::vector<const RowResult*>& rows, const RunRecord& run)
{
    constexpr int fewestRows = 3;
    constexpr double smallestLoss = 1.05;
    for (const Metric metric : driftingMetrics) {
        std::vector<double> losses;
        for (const RowResult* row : rows) {
            const TrialResult* first = firstCheckIn(*row, run);
            if (const TrialResult* last = first ? driftChecksIn(*row, first->visit.get()).back() : nullptr)
                losses.push_back(slowdownAt(*last, earlierLike(*row, *last), metric));
        }
        if (losses.size() < fewestRows || *std::min_element(losses.begin(), losses.end()) < smallestLoss)
            continue;
        const LogSample logs = logSample(losses);
        if (const double total = std::exp(logs.mean * logs.count); total > slowedBy) {
            return Finding{
                FindingCode::Drift,
                text("%1 slowed within each of the %2 rows, by %3× in all.", metricName(metric), losses.size(), total),
                total};
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Finding> findDrift(const RowResult& row, const Visit* visit)
{
    for (const TrialResult* check : driftChecksIn(row, visit)) {
        const TimedTrials earlier = earlierLike(row, *check);
        for (const Metric metric : driftingMetrics) {
            const double limit = climbs(check->record->cell.mode) ? passSlowedBy : slowedBy;
            const double slowdown = slowdownAt(*check, earlier, metric);
            if (const double factor = std::max(slowdown, 1 / slowdown); factor > limit) {
                return Finding{FindingCode::Drift,
                               text("%1 at %2 was %3 when the row began and %4 when measured again.",
                                    metricName(metric), tierText(check->record->cell.context),
                                    figureText({earlier.front()}, metric), figureText({check}, metric)),
                               factor};
            }
        }
    }
    return std::nullopt;
}

const RowResult* rowForClosingCheck(const std::vector<const RowResult*>& rows, const RunRecord& run)
{
    std::map<qint64, const RowResult*> byFirstCheck;
    for (const RowResult* row : rows) {
        if (const TrialResult* check = firstCheckIn(*row, run))
            byFirstCheck[check->number] = row;
    }
    return byFirstCheck.size() > 1 ? byFirstCheck.begin()->second : nullptr;
}

bool closingCheckIsOpen(const RowResult& row)
{
    const auto sent = std::count_if(row.preparation.begin(), row.preparation.end(), [&](const RoundResult& round) {
        return round.first().role == Role::Sentinel && round.streams.front().visit == row.visit;
    });
    const TimedTrials closing = driftChecksIn(row, row.visit.get());
    return sent == 0 || (sent < closingCheckRounds && std::ssize(closing) == sent && changeAtClosing(row, closing));
}

std::optional<RunDrift> findDriftAcrossRows(const std::vector<const RowResult*>& rows, const RunRecord& run,
                                            bool hasEnded)
{
    const RowResult* first = rowForClosingCheck(rows, run);
    if (!first)
        return std::nullopt;
    const TimedTrials closing = closingRounds(*first, run);
    std::optional<Finding> finding;
    if (closing.size() >= closingCheckRounds)
        finding = changeAtClosing(*first, closing);
    else if (closing.empty() && hasEnded)
        finding = lossInEveryRow(rows, run);
    return finding ? std::optional(RunDrift{run, *finding}) : std::nullopt;
}

} // namespace twinbench
