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
    return withPreset(plan, *std::find_if(all.begin(), all.end(), [&](const Preset& preset) {
                          return question == SweepQuestion::ColdStart ? anyStartsCold(preset.modes)
                                                                      : preset.concurrency.size() > 1;
                      }));
}

} // namespace twinbench
