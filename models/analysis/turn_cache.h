#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Fills in, for each turn of the play, what could have come from the cache, what did, what the rest cost and why.
/// The turns must have their times and bases. `preparation` is the row's, whose warm-up shows whether the cache works
/// at all and how fast a prompt is read. `fixedMs` is the cost of a request with no prompt.
void judgeTurnCaches(RoundResult& round, const std::vector<RoundResult>& preparation, double fixedMs);

} // namespace twinbench
