#include "models/schedule/run_cost.h"

#include "models/common/text.h"

#include <algorithm>
#include <list>

namespace twinbench {
namespace {

ModelLabel plannedLabel(const RowSpec& spec, const Session& own)
{
    if (own.rowRevision(spec.key) > 0)
        return own.result(spec.key).label;
    return rowLabel(spec, nullptr);
}

/// A skipped cell stays so until the analyst asks for it.
int trialsLeft(const Plan& plan, const RowSpec& spec, const Session& own, const CellKey& key)
{
    const CellResult* cell = own.rowRevision(spec.key) > 0 ? own.cell(key) : nullptr;
    if (cell && cell->skip && !spec.runAnyway.contains(key.context))
        return 0;
    return std::max(0, plan.trialsOf(spec, key.context) - (cell ? cell->progress.finished : 0));
}

} // namespace

std::optional<double> predictedRoundSeconds(const Prediction& predicted, const CellKey& cell, int outputTokens)
{
    if (!predicted.ttftMs)
        return std::nullopt;
    // A replay prefills only the tokens that it adds. Each of those follows a full context, and so takes up to twice as
    // long as the prompt's average token.
    const ModeInfo& mode = modeInfo(cell.mode);
    const double share = mode.repeatsPrompt ? std::min(1.0, 2.0 * mode.addedTokens / cell.context) : 1;
    return predicted.ttftMs->median / 1000 * share * cell.concurrency +
           (predicted.decodeTps ? outputTokens / predicted.decodeTps->median : 0);
}

QString RunCost::summary() const
{
    if (predictedCells == 0)
        return {};
    const QString time = '~' + roughDuration(seconds);
    return unknownCells == 0 ? time + " to run"
                             : text("%1 to run, and %2 without a prediction", time, counted(unknownCells, "cell"));
}

RunCost costOfRun(const Plan& plan, const Session& own, const QList<SharedSession>& earlier)
{
    constexpr double costlyMs = 10 * 60'000;
    std::list<Predictor> predictors;
    predictors.emplace_back(own);
    for (const SharedSession& session : earlier)
        predictors.emplace_back(*session);
    RunCost cost;
    for (const RowSpec& spec : plan.rows) {
        const ModelLabel label = plannedLabel(spec, own);
        const QList<CellKey> cells = plan.cellsOf(spec);
        for (const int tier : plan.tiersOf(spec)) {
            Prediction predicted;
            for (auto predictor = predictors.begin(); predictor != predictors.end() && !predicted.ttftMs; ++predictor)
                predicted = predictor->at(spec, label, tier);
            const double ttftMs = predicted.ttftMs ? predicted.ttftMs->median : 0;
            if (plan.maxTtftS && ttftMs > *plan.maxTtftS * 1000 && !spec.runAnyway.contains(tier))
                continue;
            int rounds = 0;
            double seconds = 0;
            for (const CellKey& cell : cells) {
                const int left = cell.context == tier ? trialsLeft(plan, spec, own, cell) : 0;
                rounds += left;
                seconds +=
                    left * (predictedRoundSeconds(predicted, cell, plan.outputTokens).value_or(0) + plan.cooldownS);
            }
            if (rounds == 0)
                continue;
            ++(predicted.ttftMs ? cost.predictedCells : cost.unknownCells);
            cost.seconds += seconds;
            if (ttftMs > costlyMs && !spec.runAnyway.contains(tier))
                cost.costly << CostlyCell{spec.key, RowResult{spec, label}.title(), tier, ttftMs, seconds};
        }
    }
    return cost;
}

} // namespace twinbench
