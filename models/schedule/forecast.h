#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The TTFT to expect of an unseen prompt at a tier, from the row's nearest measurements. None before the first.
std::optional<double> expectedTtftMs(const RowResult& row, int context);

/// What one round of a cell is likely to take.
std::optional<double> expectedRoundSeconds(const RowResult& row, const CellKey& cell, int outputTokens);

/// What the remaining trials will take, by the curves that have been fitted so far. Until there is a curve, a row that
/// has not begun is assumed to run like the last one that has. None before any row has.
std::optional<double> secondsLeftIn(const Session& session);

/// `Session::roundCount`, or for a search with the launches that it is still expected to add.
RoundCount roundsOf(const Session& session);

struct WorkLeft : RoundCount {
    std::optional<double> secondsLeft;
};

WorkLeft workLeftIn(const Session& session);

} // namespace twinbench
