#include "models/editor/launch_words.h"

#include "models/common/text.h"
#include "models/conversation/built_in.h"
#include "models/plan/quality_plan.h"
#include "models/views/play_words.h"

namespace twinbench {

QString repeatsText(const Plan& plan)
{
    const bool onlyClimbs = plan.modes == QList{Mode::OnePass};
    const QString trials = counted(plan.trials, trialNoun(plan.modes.size() == 1 ? plan.modes.first() : baselineMode));
    if (plan.launches == 1)
        return trials + (onlyClimbs ? " for each row" : " for each cell");
    const QString order = plan.rows.size() < 2 ? "" : plan.alternates() ? " in turn" : " row by row";
    return text("%1%2, %3 in each", counted(plan.launches, "launch"), order, trials);
}

QString trialsText(const Plan& plan, Mode shown)
{
    if (scores(shown)) {
        return text("%1 of %2, against %3.", counted(plan.scoredPositions(), "position"),
                    plan.promptFile.isEmpty() ? "built-in text" : oneLine(plan.promptFile.section('/', -1), 60),
                    plan.quality.reference.isEmpty() ? "each model's widest quant"
                                                     : oneLine(plan.quality.reference.section('/', -1), 60));
    }
    const QString replies = counted(plan.outputTokens, "token");
    if (!plan.playsConversations())
        return text("%1; replies of %2%3.", repeatsText(plan), climbs(shown) ? "up to " : "", replies);
    QStringList parts{repeatsText(plan)};
    if (plan.playsTrace())
        parts << text("the trace %1, which has its own lengths", oneLine(plan.promptFile.section('/', -1), 60));
    else if (plan.workload() == WorkloadKind::Agent)
        parts << text("%1, with replies of about %2", counted(plan.play.turns.value_or(usualTurnCount), "turn"),
                      replies);
    if (plan.play.limits.areSet())
        parts << "the limits are " + limitsText(plan.play.limits);
    return parts.join("; ") + '.';
}

QString costText(const RunCost& cost)
{
    if (const QString summary = cost.summary(); !summary.isEmpty())
        return summary;
    return cost.hasSeveralLaunches && cost.loads > 0 ? counted(cost.loads, "load") + ", time not known yet" : QString();
}

} // namespace twinbench
