#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Adds what only the streams together can show: other traffic, overlap, and that a round counts only if every stream
/// does.
void judgeRound(RoundResult& round);

/// Gives every stream of a round the finding, and its effect.
void markRound(RoundResult& round, const Finding& finding);

/// What the server's counters show of other clients during the round, as a sentence.
std::optional<QString> otherTraffic(const RoundResult& round);
/// Whether they could have shown any.
bool showsTraffic(const RoundResult& round);

} // namespace twinbench
