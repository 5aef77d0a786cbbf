#include "models/schedule/pass_cost.h"

#include <algorithm>

namespace twinbench {

void PassCost::addTier(int passesLeft, double ttftMs)
{
    m_tiers.emplace_back(passesLeft, ttftMs);
}

double PassCost::seconds(double climbedMs) const
{
    // For decoding, the overhead of each step, and the checks.
    constexpr double overPrefill = 1.15;
    double ms = 0;
    int counted = 0;
    for (auto tier = m_tiers.rbegin(); tier != m_tiers.rend(); ++tier) {
        ms += std::max(0, tier->first - counted) * tier->second;
        counted = std::max(counted, tier->first);
    }
    return std::max(0.0, ms - climbedMs) * overPrefill / 1000;
}

double climbedMsOf(const RowResult& row)
{
    if (row.steps.empty() || row.steps.back().trial.visit != row.visit || hasFallenBack(row))
        return 0;
    const PassStep& last = *std::find_if(row.steps.rbegin(), std::prev(row.steps.rend()),
                                         [](const PassStep& step) { return !step.isEmpty(); });
    const bool hasTierAbove = std::ranges::any_of(row.cells, [&](const CellResult& cell) {
        return climbs(cell.key.mode) && cell.planned && !cell.skip && cell.key.context > last.place();
    });
    return hasTierAbove ? last.sumMs : 0;
}

bool hasFallenBack(const RowResult& row)
{
    return !row.steps.empty() && row.steps.back().trial.visit == row.visit && row.steps.back().hasFallenBack();
}

std::optional<Plan> asOnePass(Plan plan)
{
    if (!plan.modes.contains(baselineMode) || plan.modes.contains(Mode::OnePass) || anyStartsCold(plan.modes) ||
        plan.concurrency != QList{1})
        return std::nullopt;
    plan.modes = {Mode::OnePass};
    plan.trials = 1;
    plan.repeatUntil.reset();
    for (RowSpec& row : plan.rows)
        row.moreTrials.clear();
    return plan;
}

bool isWorthOnePass(const Plan& plan, double seconds)
{
    constexpr double longSweepSeconds = 30 * 60;
    const bool readsSeveralPrompts = plan.trials * plan.contexts.size() >= 3;
    return seconds > longSweepSeconds && readsSeveralPrompts && !plan.asksWhichIsFaster() && asOnePass(plan);
}

} // namespace twinbench
