#include "models/editor/launch_words.h"

#include "models/common/text.h"

namespace twinbench {

QString repeatsText(const Plan& plan)
{
    const bool onlyClimbs = plan.modes == QList{Mode::OnePass};
    const QString trials = counted(plan.trials, trialNoun(onlyClimbs ? Mode::OnePass : baselineMode));
    if (plan.launches == 1)
        return trials + (onlyClimbs ? " for each row" : " for each cell");
    const QString order = plan.rows.size() < 2 ? "" : plan.alternates() ? " in turn" : " row by row";
    return text("%1%2, %3 in each", counted(plan.launches, "launch"), order, trials);
}

QString costText(const RunCost& cost)
{
    if (const QString summary = cost.summary(); !summary.isEmpty())
        return summary;
    return cost.hasSeveralLaunches && cost.loads > 0 ? counted(cost.loads, "load") + ", time not known yet" : QString();
}

} // namespace twinbench
