#include "models/schedule/search_steps.h"

#include "models/plan/tuning_plan.h"
#include "models/tuning/budget.h"

#include <algorithm>
#include <limits>

namespace twinbench {
namespace {

/// A launch of the baseline that gave nothing ends the run. A resume goes on, since the cause may have been mended.
bool baselineIsBroken(const Session& session, const Tuning& tuning, const RunState& state)
{
    if (state.leftOut.contains(searchedCell(session.plan(), session.plan().rows.first().key)))
        return true;
    const CellResult* cell = tuning.cells[Search::baseline];
    const auto isFinished = [](const Tuning::Launch& launch) {
        return launch.row == Search::baseline && launch.isFinished;
    };
    const auto last = std::find_if(tuning.launches.rbegin(), tuning.launches.rend(), isFinished);
    return last != tuning.launches.rend() && cell->rounds.back().first().launch() == last->number &&
           cell->rounds.back().streams.front().visit->run == session.runs().last() &&
           std::ranges::count(tuning.search.launches, Search::baseline, &Search::Launch::row) == 0;
}

/// A row that an earlier run left out is tried again if this run allows it.
std::optional<Tuning::Launch> nextLaunch(const Session& session, Tuning tuning, const RunState& state)
{
    for (size_t row = 0; row < tuning.rows.size(); ++row) {
        const CellKey key = searchedCell(session.plan(), tuning.rows[row]->spec.key);
        if (state.leftOut.contains(key))
            tuning.objections[row] = Objection();
        else if (tuning.cells[row] && tuning.cells[row]->skip)
            tuning.objections[row].reset();
    }
    const std::vector<Tuning::Launch> due = tuning.dueLaunches();
    return due.empty() ? std::nullopt : std::optional(due.front());
}

/// The winner's quality is scored whatever the budget says, since it must not be recommended without.
QStringList rowsToScore(const Session& session, const Tuning& tuning, const Budget& budget)
{
    const Plan& plan = session.plan();
    std::vector<int> wanted;
    if (const auto winner = winnerOf(tuning.search))
        wanted.push_back(winner->row);
    for (int row = 1; row < plan.rows.size() && budget.hasTimeFor(launchesPerScoring); ++row) {
        if (!tuning.objections[row])
            wanted.push_back(row);
    }
    QStringList keys;
    for (const int row : wanted) {
        if (const auto scored = scoredRowFor(tuning, plan, row))
            keys << plan.rows[*scored].key;
    }
    if (!keys.isEmpty())
        keys.prepend(plan.rows.first().key);
    keys.removeDuplicates();
    return keys;
}

} // namespace

SearchStep nextOfSearch(const Session& session, const RunState& state)
{
    const Plan& plan = session.plan();
    const Tuning tuning = tuningOf(session);
    if (baselineIsBroken(session, tuning, state))
        return {step::Finish()};
    const Budget budget = budgetOf(session, tuning, state.now);
    if (const auto launch = nextLaunch(session, tuning, state)) {
        // A confirmation that stopped early would prove nothing, so one that has begun is finished.
        if (budget.allowance.canSearch || tuning.search.stages.back().kind == StageKind::Confirm ||
            launch->place == 0) {
            const Errand errand{
                .lastTrial = std::numeric_limits<int>::max(), .launch = launch->number, .textRound = launch->textRound};
            return {step::Open{plan.rows[launch->row].key, errand}};
        }
    }
    if (const auto stage = nextStage(tuning.search, budget.allowance, session.runs().last().seed)) {
        StageRecord record{stage->kind};
        for (const int row : stage->rows)
            record.rows << plan.rows[row].key;
        return {step::BeginStage{record}};
    }
    return {step::Finish{tuning.hasWorkLeft()}, rowsToScore(session, tuning, budget)};
}

std::optional<int> promptUnitsOfSearch(const Session& session, PromptKind kind)
{
    const CellResult* cell = session.cell(searchedCell(session.plan(), session.plan().rows.first().key));
    if (!cell)
        return std::nullopt;
    const auto first = std::ranges::find_if(cell->rounds, [&](const RoundResult& round) {
        return round.status == Status::Accepted && round.first().promptKind == kind;
    });
    return first == cell->rounds.end() ? std::nullopt : std::optional(first->first().promptUnits);
}

} // namespace twinbench
