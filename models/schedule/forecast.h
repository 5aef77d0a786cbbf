#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The TTFT to expect of an unseen prompt at a tier, from the row's nearest measurements. None before the first.
std::optional<double> expectedTtftMs(const RowResult& row, int context);

/// How many trials of a cell need no further attempt.
int finishedTrials(const CellResult& cell);

/// The number of the attempt that a trial is due, or none if it is settled.
std::optional<int> nextAttempt(const CellResult& cell, int trial);

/// What one round of a cell is likely to take.
std::optional<double> expectedRoundSeconds(const RowResult& row, const CellKey& cell, int outputTokens);

/// Why a cell is not worth trying: it is predicted to be too slow or too big, or a smaller one ran out of memory.
std::optional<Finding> forecastObstacle(const Session& session, const CellKey& cell);

struct WorkLeft {
    int roundsDone = 0;
    int roundsPlanned = 0;
    std::optional<double> secondsLeft;
};

/// By the fit. Until there is one, rows that have not begun are assumed to run like the last one that has.
WorkLeft workLeftIn(const Session& session);

} // namespace twinbench
