#include "models/plan/fit.h"

#include <algorithm>

namespace twinbench {

std::optional<int> promptTokensFor(int tier, Mode mode, int outputTokens, std::optional<int> contextLimit, int headroom)
{
    if (!contextLimit)
        return tier;
    const int room = *contextLimit - outputTokens - headroom;
    // A prompt that a further turn follows is not shortened, since the turn would then start at another depth.
    if (const int added = modeInfo(mode).addedTokens; added > 0)
        return tier + added <= room ? std::optional(tier) : std::nullopt;
    return tier <= *contextLimit && room >= limits::minTier ? std::optional(std::min(tier, room)) : std::nullopt;
}

} // namespace twinbench
