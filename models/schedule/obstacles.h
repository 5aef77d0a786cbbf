#pragma once

#include "models/schedule/open_row.h"
#include "models/session/session.h"

namespace twinbench {

/// The tokens to send for a cell of the open row. None if its tier does not fit the server's context limit.
std::optional<int> promptTokensOn(const Session& session, const OpenRow& row, const CellKey& cell);

/// Why a cell of the open row cannot be measured, or is not worth trying.
std::optional<Finding> obstacleTo(const Session& session, const OpenRow& row, const CellKey& cell);

/// The part of that which needs no server: the cell is predicted to be too slow or too big, or a smaller one ran out of
/// memory.
std::optional<Finding> forecastObstacle(const Session& session, const CellKey& cell);

/// Ends a sentence about what became of the round: "at 4K", or "during a warm-up of 2,560 tokens".
QString whereInTheSweep(const RoundResult& round);

} // namespace twinbench
