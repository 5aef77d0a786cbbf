#include "models/tuning/budget.h"

#include "models/plan/tuning_plan.h"

#include <algorithm>

namespace twinbench {
namespace {

/// In milliseconds since the epoch.
struct RunSpan {
    std::optional<qint64> firstLaunchBegan;
    qint64 lastTrialEnded = 0;
};

/// By the time at which each run started.
std::map<qint64, RunSpan> runSpansOf(const Tuning& tuning)
{
    std::map<qint64, RunSpan> spans;
    const auto add = [&](const std::vector<RoundResult>& rounds) {
        for (const RoundResult& round : rounds) {
            const TrialResult& last = round.streams.back();
            RunSpan& span = spans[last.visit->run.startedAt.toMSecsSinceEpoch()];
            const qint64 began = round.first().startedAt.toMSecsSinceEpoch() - last.visit->server.openingMs.value_or(0);
            span.firstLaunchBegan = std::min(began, span.firstLaunchBegan.value_or(began));
            span.lastTrialEnded =
                std::max(span.lastTrialEnded, last.record->startedAt.toMSecsSinceEpoch() + last.timing.lastUs / 1000);
        }
    };
    for (size_t row = 0; row < tuning.rows.size(); ++row) {
        add(tuning.rows[row]->preparation);
        if (tuning.cells[row])
            add(tuning.cells[row]->rounds);
    }
    return spans;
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
    qint64 launchingMs = 0;
    for (const auto& [started, span] : runSpansOf(tuning)) {
        if (started != latestRun || !now.isValid())
            spentMs += std::max<qint64>(0, span.lastTrialEnded - started);
        launchingMs += std::max<qint64>(0, span.lastTrialEnded - span.firstLaunchBegan.value_or(span.lastTrialEnded));
    }
    Budget budget{session.plan().tune->budgetMinutes * 60 - static_cast<double>(spentMs) / 1000};
    if (const auto finished = std::ranges::count(tuning.launches, true, &Tuning::Launch::isFinished); finished > 0)
        budget.secondsPerLaunch = static_cast<double>(launchingMs) / 1000 / static_cast<double>(finished);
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

} // namespace twinbench
