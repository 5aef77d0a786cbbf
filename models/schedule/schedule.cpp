#include "models/schedule/schedule.h"

#include "models/common/random.h"
#include "models/schedule/forecast.h"

#include <algorithm>

namespace twinbench {
namespace {

bool isTooWide(const std::optional<Estimate>& figure, double percent)
{
    if (!figure)
        return false;
    return !figure->interval || (figure->interval->high - figure->interval->low) / 2 > figure->median * percent / 100;
}

} // namespace

std::optional<int> dueAttempt(const Plan& plan, const RowSpec& row, const CellResult& cell, int trial)
{
    const auto attempt = nextAttempt(cell, trial);
    if (trial <= plan.trialsOf(row, cell.key.context) || attempt > 1)
        return attempt;
    return lacksPrecision(plan, cell) && trial <= plan.repeatUntil->maxTrials ? attempt : std::nullopt;
}

bool lacksPrecision(const Plan& plan, const CellResult& cell)
{
    const auto& until = plan.repeatUntil;
    return until && (isTooWide(cell.ttftMs, until->withinPercent) || isTooWide(cell.decodeTps, until->withinPercent));
}

int mostTrials(const Plan& plan, const RowSpec& row)
{
    int most = plan.repeatUntil ? plan.repeatUntil->maxTrials : 0;
    for (const int tier : plan.tiersOf(row))
        most = std::max(most, plan.trialsOf(row, tier));
    return most;
}

QList<TierLoad> orderOfTrial(const Plan& plan, const RowSpec& row, int trial, quint64 seed)
{
    QList<int> loads = plan.concurrency;
    std::sort(loads.begin(), loads.end());
    QList<TierLoad> order;
    for (const int tier : plan.tiersOf(row)) {
        for (const int streams : std::as_const(loads))
            order << TierLoad{tier, streams};
    }
    if (trial > 1)
        Random(hashed(hashed(seed, row.key.toUtf8()), static_cast<quint64>(trial))).shuffle(order);
    return order;
}

} // namespace twinbench
