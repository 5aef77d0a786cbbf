#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Adds what only the streams together can show: other traffic, overlap, and that one dropped stream drops them all.
void judgeRound(RoundResult& round);

/// Gives every stream of a round the finding, and its effect.
void markRound(RoundResult& round, const Finding& finding);

/// A short prefill hides an early event. Where most new prompts of a server show one, all its trials have it.
void spreadEarlyEvents(std::vector<RoundResult>& rounds);

} // namespace twinbench
