#include "models/schedule/due_trials.h"

#include "models/analysis/capacity.h"
#include "models/common/random.h"

#include <algorithm>

namespace twinbench {
namespace {

/// By the trials of that launch alone, since further trials cannot narrow the spread between launches.
bool isTooWide(const std::optional<Estimate>& figure, int launch, double percent)
{
    const auto own = figure && !figure->launches.empty() ? estimate(figure->samplesByLaunch()[launch])
                     : launch == 1                       ? figure
                                                         : std::nullopt;
    return own && (!own->interval || (own->interval->high - own->interval->low) / 2 > own->median * percent / 100);
}

bool lacksPrecision(const Plan& plan, const CellResult& cell, int launch)
{
    const auto& until = plan.repeatUntil;
    return until && (isTooWide(cell.ttftMs, launch, until->withinPercent) ||
                     isTooWide(cell.decodeTps, launch, until->withinPercent));
}

std::optional<DueTrial> lowestDueTrial(const Plan& plan, const RowSpec& row, const CellResult& cell, int launch)
{
    const auto begun = cell.progress.byLaunch.find(launch);
    if (begun == cell.progress.byLaunch.end())
        return DueTrial{.cell = cell.key, .launch = launch};
    const LaunchProgress& progress = begun->second;
    const int planned = plan.trialsOf(row, cell.key.context);
    const int allowed = std::max(planned, plan.repeatUntil ? plan.repeatUntil->maxTrials : 0);
    const bool wantsNew =
        progress.firstUntried <= planned || (progress.firstUntried <= allowed && lacksPrecision(plan, cell, launch));
    if (const auto retry = progress.retries.begin(); retry != progress.retries.end()) {
        const auto [trial, attempt] = *retry;
        if (trial <= allowed && (!wantsNew || trial < progress.firstUntried))
            return DueTrial{cell.key, trial, attempt, launch};
    }
    return wantsNew ? std::optional(DueTrial{cell.key, progress.firstUntried, 1, launch}) : std::nullopt;
}

std::optional<DueTrial> dueTrialOf(const Session& session, const RowSpec& row, const CellKey& key,
                                   const std::set<CellKey>& leftOut)
{
    const int launches = leftOut.contains(key) ? 0 : session.plan().launchesOf(row, key.context);
    for (int launch = 1; launch <= launches; ++launch) {
        if (const auto trial = dueTrialInLaunch(session, key, launch))
            return trial;
    }
    return std::nullopt;
}

/// Halves the gap above the most agents that met the limits, and then that below the fewest that missed them.
std::optional<DueTrial> nextInSearchForCapacity(const Session& session, const RowSpec& row, int tier,
                                                const std::set<CellKey>& leftOut)
{
    std::vector<const CellResult*> ladder = agentLadderOf(session.result(row.key), tier);
    // A count that is under way must not move the bounds that chose it.
    std::erase_if(ladder, [&](const CellResult* cell) { return dueTrialOf(session, row, cell->key, leftOut); });
    const Capacity capacity = capacityOf(ladder, session.plan().play.limits);
    QList<int> known = QList{capacity.met} + capacity.unresolved;
    if (capacity.missed)
        known << *capacity.missed;
    // Without a miss or a pass on either side, the turns were too few, and would be for any other count.
    if (known.size() < 2 || (capacity.met == 0 && !capacity.missed))
        return std::nullopt;
    for (const qsizetype gap : {qsizetype{0}, capacity.missed ? known.size() - 2 : 0}) {
        if (const int agents = (known[gap] + known[gap + 1] + 1) / 2; agents < known[gap + 1])
            return dueTrialOf(session, row, {row.key, tier, Mode::Agent, agents}, leftOut);
    }
    return std::nullopt;
}

/// Each pair is a tier and a number of streams. Their cells share a prompt, so they are measured one after another.
QList<std::pair<int, int>> tierOrder(const Plan& plan, const RowSpec& row, int trial, quint64 seed)
{
    QList<int> loads = plan.concurrency;
    std::sort(loads.begin(), loads.end());
    QList<std::pair<int, int>> order;
    for (const int tier : plan.tiersOf(row)) {
        for (const int streams : std::as_const(loads))
            order.append({tier, streams});
    }
    if (trial > 1)
        Random(hashed(hashed(seed, row.key.toUtf8()), static_cast<quint64>(trial))).shuffle(order);
    return order;
}

} // namespace

std::vector<DueTrial> dueTrials(const Session& session, const RowSpec& row, const std::set<CellKey>& leftOut)
{
    const Plan& plan = session.plan();
    std::vector<DueTrial> due;
    for (const CellKey& key : plan.cellsOf(row)) {
        if (const auto trial = scores(key.mode) ? std::nullopt : dueTrialOf(session, row, key, leftOut))
            due.push_back(*trial);
    }
    for (const int tier : due.empty() && plan.play.limits.areSet() ? plan.tiersOf(row) : QList<int>()) {
        if (const auto trial = nextInSearchForCapacity(session, row, tier, leftOut))
            due.push_back(*trial);
    }
    return due;
}

std::optional<DueTrial> dueTrialInLaunch(const Session& session, const CellKey& cell, int launch)
{
    const CellResult* known = session.cell(cell);
    return known ? lowestDueTrial(session.plan(), *session.plan().row(cell.row), *known, launch)
                 : DueTrial{.cell = cell, .launch = launch};
}

DueTrial firstInOrder(const std::vector<DueTrial>& due, const Plan& plan, quint64 seed)
{
    const auto stageOf = [](const DueTrial& trial) {
        return std::tuple(startsCold(trial.cell.mode), trial.trial, climbs(trial.cell.mode));
    };
    const DueTrial& earliest = *std::min_element(
        due.begin(), due.end(), [&](const DueTrial& a, const DueTrial& b) { return stageOf(a) < stageOf(b); });
    std::map<std::pair<int, int>, const DueTrial*> firstOfTier;
    for (const DueTrial& trial : due) {
        if (stageOf(trial) != stageOf(earliest))
            continue;
        const DueTrial*& first = firstOfTier[{trial.cell.context, trial.cell.concurrency}];
        if (!first || trial.cell.mode < first->cell.mode)
            first = &trial;
    }
    if (climbs(earliest.cell.mode) || plays(earliest.cell.mode))
        return *firstOfTier.begin()->second;
    const auto order = tierOrder(plan, *plan.row(earliest.cell.row), earliest.trial, seed);
    return *firstOfTier.at(
        *std::find_if(order.begin(), order.end(), [&](const auto& tier) { return firstOfTier.contains(tier); }));
}

int cellsShortOfPrecision(const Plan& plan, const RowResult& row)
{
    return static_cast<int>(std::count_if(row.cells.begin(), row.cells.end(), [&](const CellResult& cell) {
        const auto latest = cell.progress.byLaunch.rbegin();
        return latest != cell.progress.byLaunch.rend() && lacksPrecision(plan, cell, latest->first) &&
               latest->second.firstUntried > plan.repeatUntil->maxTrials;
    }));
}

} // namespace twinbench
