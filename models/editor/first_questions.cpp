#include "models/editor/first_questions.h"

#include "models/editor/presets.h"
#include "models/plan/default_plan.h"

#include <algorithm>

namespace twinbench {

Plan planToAnswer(SweepQuestion question, const Catalogue& catalogue)
{
    const bool hasChoice = catalogue.searching || !catalogue.servers.isEmpty() || !catalogue.onDisk.isEmpty();
    Plan plan = hasChoice ? Plan{.name = "Speed by context", .contexts = {1024, 4096, 16384}} : defaultPlan();
    if (question == SweepQuestion::ByContext)
        return plan;
    plan.rows = plan.rows.mid(0, 1);
    if (question == SweepQuestion::CacheSaving) {
        plan.name = "Cache saving";
        plan.modes = {Mode::Uncached, Mode::Cached, Mode::FollowUp};
        // Only the first token matters here, so a long reply would be time lost.
        plan.outputTokens = 33;
        return plan;
    }
    const QList<Preset> all = presets();
    if (question == SweepQuestion::Quant)
        return withPreset(
            {}, *std::ranges::find_if(all, [](const Preset& one) { return one.modes.contains(Mode::Quality); }));
    const bool wantsAgents = question == SweepQuestion::AgentWait || question == SweepQuestion::AgentCapacity;
    const bool wantsLadder = question == SweepQuestion::Streams || question == SweepQuestion::AgentCapacity;
    Preset preset = *std::ranges::find_if(all, [&](const Preset& one) {
        return anyStartsCold(one.modes) == (question == SweepQuestion::ColdStart) &&
               one.modes.contains(Mode::Agent) == wantsAgents && (one.concurrency.size() > 1) == wantsLadder;
    });
    // The reference model is there for a first look, which should not take a quarter of an hour.
    if (wantsAgents && !hasChoice) {
        preset.contexts = {512};
        preset.outputTokens = 33;
    }
    return withPreset(plan, preset);
}

QList<ModelChoice> modelsToSuggest(const Plan& plan, const Catalogue& catalogue)
{
    const QList<ModelChoice> own = ownModels(catalogue);
    const auto quantsOf = [&](const ModelChoice& choice) {
        QList<ModelChoice> quants = own;
        quants.removeIf([&](const ModelChoice& other) {
            return other.serverName != choice.serverName || other.info.label.model != choice.info.label.model;
        });
        return quants;
    };
    for (const ModelChoice& choice : own) {
        const QList<ModelChoice> quants = quantsOf(choice);
        if (plan.scoresQuality() && quants.size() < 2)
            continue;
        const bool isPlainGrid = plan.modes == Plan().modes && plan.concurrency.size() == 1;
        return plan.scoresQuality() || isPlainGrid ? quants : QList{choice};
    }
    return {};
}

} // namespace twinbench
