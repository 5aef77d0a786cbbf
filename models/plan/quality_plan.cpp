#include "models/plan/quality_plan.h"

#include "models/common/text.h"
#include "models/plan/reference_model.h"

#include <algorithm>

namespace twinbench {

bool scoresOwnText(const Plan& plan)
{
    return !plan.promptFile.isEmpty() && !plan.tune;
}

QList<int> scoredTiersOf(const Plan& plan, const RowSpec& row)
{
    QList<int> tiers = plan.tiersOf(row);
    if (scoresOwnText(plan) || tiers.isEmpty())
        return tiers;
    tiers.removeIf([](int tier) { return tier > limits::deepestWithoutText; });
    return tiers.isEmpty() ? QList{limits::deepestWithoutText} : tiers;
}

bool lacksTextForDepth(const Plan& plan)
{
    return plan.scoresQuality() && std::ranges::any_of(plan.rows, [&](const RowSpec& row) {
               return scoredTiersOf(plan, row) != plan.tiersOf(row);
           });
}

int passageCount(const Plan& plan, int tier)
{
    // A passage of a file costs a whole prefill, so those are few and long. At a context of 512 they are the very
    // chunks that llama-perplexity scores: the 255 positions of each second half.
    constexpr int mostInFile = 255;
    constexpr int fewestOfFile = 4;
    constexpr int mostInBuiltIn = 68;
    constexpr int builtInKinds = 5;
    const bool hasFile = scoresOwnText(plan);
    const int positions = plan.scoredPositions();
    const int most = std::clamp(tier / 2 - 1, 1, hasFile ? mostInFile : mostInBuiltIn);
    const int needed = std::max(1, (positions + most - 1) / most);
    if (hasFile)
        return positions % most == 0 ? needed : std::max(needed, fewestOfFile);
    return (needed + builtInKinds - 1) / builtInKinds * builtInKinds;
}

int positionsInPassage(const Plan& plan, int tier, int passage)
{
    const int positions = plan.scoredPositions();
    const int count = passageCount(plan, tier);
    return positions / count + (passage <= positions % count ? 1 : 0);
}

Result<> checkQuality(const Plan& plan)
{
    if (!plan.scoresQuality()) {
        if (plan.quality == QualityOptions())
            return {};
        return Error{text("%1 is only for the quality workload.", plan.quality.positions ? "positions" : "reference"),
                     "Set workload to quality, or leave it out."};
    }
    qsizetype mostTiers = 1;
    for (const RowSpec& row : plan.rows) {
        if (row.id.startsWith(referencePrefix) && ReferenceModel::fromId(row.id)) {
            return Error{text("%1 has random weights, so its quality would mean nothing.", row.id),
                         "Choose two or more quants of a trained model."};
        }
        mostTiers = std::max(mostTiers, scoredTiersOf(plan, row).size());
    }
    const int positions = plan.scoredPositions();
    if (positions < limits::minPositions || positions * mostTiers > limits::maxPositions) {
        return Error{
            text("positions is %1, at %2.", positions, counted(mostTiers, "tier")),
            text("Choose at least %1, and at most %2 over all tiers.", limits::minPositions, limits::maxPositions)};
    }
    return {};
}

} // namespace twinbench
