#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// What `judgeRound` is to streams that start together, for the turns of a play. Each must have been judged alone.
/// `preparation` and `fixedMs` are passed on to `judgeTurnCaches`.
void judgePlay(RoundResult& round, const std::vector<RoundResult>& preparation, double fixedMs);

/// Whether the turn belongs to the conversation's figures. One that the server refused for its length only ended it.
bool wasPlayed(const TrialResult& turn);

} // namespace twinbench
