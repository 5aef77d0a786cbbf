#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Adds what only the streams together can show: other traffic, overlap, and that a round counts only if every stream
/// does.
void judgeRound(RoundResult& round);

/// Gives every stream of a round the finding, and its effect.
void markRound(RoundResult& round, const Finding& finding);

} // namespace twinbench
