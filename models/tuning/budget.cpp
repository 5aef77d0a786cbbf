#include "models/tuning/budget.h"

#include "models/plan/tuning_plan.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

qint64 startOfRun(const RoundResult& round)
{
    return round.streams.back().visit->run.startedAt.toMSecsSinceEpoch();
}

qint64 endOf(const RoundResult& round)
{
    return round.streams.back().record->startedAt.toMSecsSinceEpoch() + round.streams.back().timing.lastUs / 1000;
}

/// For the time at which each run started, the time at which its last trial ended. In milliseconds since the epoch.
std::map<qint64, qint64> endsOfRuns(const Tuning& tuning)
{
    std::map<qint64, qint64> ends;
    const auto add = [&](const std::vector<RoundResult>& rounds) {
        for (const RoundResult& round : rounds)
            ends[startOfRun(round)] = std::max(ends[startOfRun(round)], endOf(round));
    };
    for (size_t row = 0; row < tuning.rows.size(); ++row) {
        add(tuning.rows[row]->preparation);
        if (tuning.cells[row])
            add(tuning.cells[row]->rounds);
    }
    return ends;
}

/// When the server of that round's visit was started.
qint64 startOfVisit(const RowResult& row, const RoundResult& round)
{
    const auto& visit = round.streams.front().visit;
    QDateTime first = round.first().startedAt;
    for (const std::vector<RoundResult>* rounds : {&row.preparation, &row.cell(round.first().cell)->rounds}) {
        for (const RoundResult& other : *rounds) {
            if (other.streams.front().visit == visit)
                first = std::min(first, other.first().startedAt);
        }
    }
    return first.toMSecsSinceEpoch() - visit->server.openingMs.value_or(0);
}

/// From the end of one launch to the end of the next. Medians, so that a candidate which hung does not make all that is
/// to come look slow. The baseline's counts if it is longer, since the confirmation launches that most.
std::optional<double> secondsPerLaunchOf(const Tuning& tuning)
{
    std::vector<double> ofAll;
    std::vector<double> ofBaseline;
    const RoundResult* before = nullptr;
    for (const Tuning::Launch& launch : tuning.launches) {
        if (!launch.isFinished)
            continue;
        const RoundResult& last = *tuning.lastRoundOf(launch);
        const qint64 began = before && startOfRun(*before) == startOfRun(last)
                                 ? endOf(*before)
                                 : startOfVisit(*tuning.rows[launch.row], last);
        ofAll.push_back(static_cast<double>(endOf(last) - began) / 1000);
        if (launch.row == Search::baseline)
            ofBaseline.push_back(ofAll.back());
        before = &last;
    }
    return std::max(median(ofAll), median(ofBaseline));
}

Allowance allowanceOf(const Plan& plan, const Tuning& tuning, const Budget& budget)
{
    const double perLaunch = budget.secondsPerLaunch.value_or(0);
    if (perLaunch <= 0)
        return {budget.secondsLeft > 0 || tuning.search.stages.empty(), plan.launches};
    const auto pairsIn = [&](double seconds) {
        return static_cast<int>(std::clamp<double>(seconds / perLaunch / 2, 0, plan.launches));
    };
    const bool mayScore =
        !hasRandomWeights(*tuning.rows.front()) &&
        std::ranges::any_of(plan.rows, [&](const RowSpec& row) { return !outputChangesOf(plan, row).isEmpty(); });
    const int scoring = mayScore ? launchesPerScoring : 0;
    // The search keeps half of a tight budget, unless the confirmation would then be too short to show anything.
    const int keptPairs = std::max(limits::minConfirmingLaunches, pairsIn(plan.tune->budgetMinutes * 60 / 2));
    const int pairs = pairsIn(budget.secondsLeft);
    const bool canConfirm = pairs >= limits::minConfirmingLaunches;
    const bool hasCandidate = std::ranges::any_of(tuning.search.launches, [&](const Search::Launch& launch) {
        return launch.row != Search::baseline && tuning.search.rows[launch.row].canWin;
    });
    const bool wasConfirmed = !confirmationsOf(tuning.search).empty();
    // With no time to confirm, what is left still gives a rough ranking, and a resume goes on from there.
    const bool keepsTime = hasCandidate && (canConfirm || wasConfirmed);
    // The launch itself, and one more in case it is slower than the others.
    return {budget.hasTimeFor(keepsTime ? 2 + 2 * keptPairs + scoring : 1), canConfirm ? pairs : 0};
}

} // namespace

Budget budgetOf(const Session& session, const Tuning& tuning, const QDateTime& now)
{
    const qint64 latestRun = session.runs().isEmpty() ? 0 : session.runs().last().startedAt.toMSecsSinceEpoch();
    qint64 spentMs = now.isValid() ? now.toMSecsSinceEpoch() - latestRun : 0;
    for (const auto& [started, ended] : endsOfRuns(tuning)) {
        if (started != latestRun || !now.isValid())
            spentMs += std::max<qint64>(0, ended - started);
    }
    Budget budget{session.plan().tune->budgetMinutes * 60 - static_cast<double>(spentMs) / 1000,
                  secondsPerLaunchOf(tuning)};
    budget.allowance = allowanceOf(session.plan(), tuning, budget);
    return budget;
}

int launchesLeftIn(const Session& session, const Tuning& tuning, const Budget& budget)
{
    const auto due = static_cast<int>(tuning.dueLaunches().size());
    if (!tuning.search.stages.empty() && tuning.search.stages.back().kind == StageKind::Confirm)
        return due;
    const int wanted = due + launchesBeforeConfirming(tuning.search) + 2 * session.plan().launches;
    if (budget.secondsPerLaunch.value_or(0) <= 0)
        return wanted;
    return static_cast<int>(std::clamp<double>(budget.secondsLeft / *budget.secondsPerLaunch, 0, wanted));
}

int minutesToFinish(const Session& session, const Tuning& tuning)
{
    const Plan& plan = session.plan();
    const Budget budget = budgetOf(session, tuning);
    const auto untried =
        std::ranges::count_if(tuning.search.rows, [](const Search::Row& row) { return row.canWin && !row.wasTried; });
    const auto launches = untried + mostNarrowingLaunches + 2 * qint64{plan.launches} + launchesPerScoring;
    // A resume also checks the hardware and finds its servers again.
    constexpr double leeway = 1.2;
    const double secondsMore =
        leeway * static_cast<double>(launches) * budget.secondsPerLaunch.value_or(0) - budget.secondsLeft;
    return static_cast<int>(
        std::ceil(plan.tune->budgetMinutes + std::clamp(secondsMore / 60, 1.0, 1.0 * limits::maxBudgetMinutes)));
}

} // namespace twinbench
