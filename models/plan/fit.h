#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// The prompt tokens to send for a tier: the tier, or less where the context limit needs the room for the output.
/// None if it does not fit. `headroom` is what the server may count beyond what was aimed at.
std::optional<int> promptTokensFor(int tier, Mode mode, int outputTokens, std::optional<int> contextLimit,
                                   int headroom = 0);

} // namespace twinbench
