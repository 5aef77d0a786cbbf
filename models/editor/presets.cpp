#include "models/editor/presets.h"

#include "models/conversation/built_in.h"
#include "models/editor/plan_edits.h"
#include "models/plan/plays.h"

namespace twinbench {

QList<Preset> presets()
{
    constexpr int k = 1024;
    const QList warm{Mode::Uncached, Mode::Cached};
    return {
        {"Quick look", "256 to 1K, 65 tokens: about a minute for a small model", {256, 512, k}, warm, 3, 65},
        {"Full context grid",
         "1K to 128K, 3 trials, 256 tokens",
         {k, 2 * k, 4 * k, 8 * k, 16 * k, 32 * k, 64 * k, 128 * k},
         warm,
         3,
         256},
        {"One pass",
         "the whole curve to 128K, in little more than one prefill",
         {k, 2 * k, 4 * k, 8 * k, 16 * k, 32 * k, 64 * k, 128 * k},
         {Mode::OnePass},
         1,
         129},
        {"Long context",
         "4K to 256K, new and repeated prompts, 65 tokens",
         {4 * k, 16 * k, 64 * k, 128 * k, 256 * k},
         warm,
         3,
         65},
        {"Cold start", "5 cold starts at 1K, beside warm trials", {k}, {Mode::Uncached, Mode::ColdStart}, 5, 65},
        {"Concurrency ladder", "1 to 16 streams at 1K", {k}, {Mode::Uncached}, 3, 129, {1, 2, 4, 8, 16}},
        {"Agent conversation", "24 turns from 16K, played 3 times", {16 * k}, {Mode::Agent}, 3, usualReplyTokens},
        {"Agents at once",
         "how many of 1 to 8 keep to a wait of 30 s and 10 tok/s",
         {8 * k},
         {Mode::Agent},
         3,
         usualReplyTokens,
         {1, 2, 4, 8},
         {.limits = {30, 10}}},
        {"Cache audit", "which edits and interruptions the cache survives, at 16K", {16 * k}, {Mode::CacheAudit}, 1},
        {"Which quant",
         "agreement with the widest quant, and speed at 1K and 16K",
         {k, 16 * k},
         {Mode::Uncached, Mode::Quality}},
    };
}

Plan withPreset(Plan plan, const Preset& preset)
{
    plan = withCold(plan, anyStartsCold(preset.modes));
    plan = withWorkload(plan, Plan{.modes = preset.modes}.workload());
    plan.play = preset.play;
    plan.name = preset.name;
    plan.contexts = preset.contexts;
    plan.modes = preset.modes;
    plan.trials = preset.trials;
    plan.outputTokens = preset.outputTokens;
    plan.concurrency = preset.concurrency;
    if (plan.repeatUntil)
        plan.repeatUntil->maxTrials = std::max(plan.repeatUntil->maxTrials, plan.trials);
    for (RowSpec& row : plan.rows) {
        row.contexts.reset();
        row.moreTrials.clear();
        row.moreLaunches.clear();
    }
    return plan;
}

} // namespace twinbench
