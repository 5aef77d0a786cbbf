#include "models/schedule/pass_ladder.h"

#include "models/records/timing.h"

#include <algorithm>
#include <bit>

namespace twinbench {
namespace {

constexpr int fewestSteps = 32;

/// A GPU reads fewer tokens than a whole batch at a lower rate, which would make the sum too long. A CPU
/// reaches its full rate with far fewer.
int shortestStepOn(const MachineIdentity& machine)
{
    return machine.cores && !machine.hasGpu() ? 128 : 512;
}

} // namespace

PassLadder::PassLadder(const QList<int>& tiers, const MachineIdentity& machine)
    : tiers(tiers), shortestStep(shortestStepOn(machine)),
      spacing(
          std::max(shortestStep, static_cast<int>(std::bit_floor(static_cast<unsigned>(tiers.last() / fewestSteps))))),
      depths(tiers)
{
    for (int depth = spacing; depth < tiers.last(); depth += spacing) {
        if (std::ranges::none_of(tiers, [&](int tier) { return std::abs(tier - depth) < spacing / 2; }))
            depths << depth;
    }
    std::sort(depths.begin(), depths.end());
}

std::optional<int> PassLadder::above(int depth) const
{
    const auto next = std::upper_bound(depths.begin(), depths.end(), depth);
    return next == depths.end() ? std::nullopt : std::optional(*next);
}

std::optional<int> PassLadder::crossCheckDepth() const
{
    const int deepest = depths.last() / 16;
    for (const QList<int>& choices : {tiers, depths}) {
        const auto cheap = std::find_if(choices.rbegin(), choices.rend(), [&](int depth) { return depth <= deepest; });
        if (cheap != choices.rend() && *cheap > depths.first())
            return *cheap;
    }
    return above(depths.first());
}

bool PassLadder::isBetterSentWhole(int depth, int newTokens) const
{
    return depth <= 2 * shortestStep && newTokens < shortestStep * 3 / 4;
}

int PassLadder::outputTokensAt(int depth, int mostTokens, const std::optional<PassSpeeds>& speeds) const
{
    // Decoding may add this share to the time of a step.
    constexpr double budget = 0.08;
    constexpr int usualTokens = 33;
    constexpr int fewestForRate = fewestTokensForRate + 1;
    constexpr int fewestAtTier = 17;
    // The reply becomes part of the next step, which should still read most of a batch.
    if (const std::optional<int> next = above(depth))
        mostTokens = std::min(mostTokens, std::max((*next - depth) / 8, fewestAtTier));
    // The first step is measured again later, and so always has the same length.
    if (depth == depths.first() || !speeds)
        return std::min(mostTokens, usualTokens);
    const auto affordable = static_cast<int>(budget * spacing * std::min(speeds->decode / speeds->prefill, 1.0));
    int tokens = std::max(affordable, fewestForRate);
    if (tiers.contains(depth) || depth == crossCheckDepth()) {
        // A tier's figure is quoted, so it gets more: half a second's worth, if that is not many.
        const auto steady = static_cast<int>(std::clamp<double>(speeds->decode / 2, fewestAtTier, usualTokens));
        tokens = std::max(2 * affordable, steady);
    } else if (affordable < fewestForRate && depth / spacing % 2 == 1) {
        tokens = 1;
    }
    return std::min(tokens, mostTokens);
}

} // namespace twinbench
