#pragma once

#include "models/analysis/finding.h"
#include "models/records/row_log.h"

namespace twinbench {

/// What the pattern of a stream's arrivals says: held back, early, in one block, in bursts or in groups. At most one
/// of the first four is found.
Findings shapeFindings(const LoggedTrial& trial);

/// A pause that lowered the stream's decode rate. One that began before `othersReadyUs` does not count, since the
/// server was then still reading another stream's prompt.
std::optional<Finding> pauseFinding(const LoggedTrial& trial, qint64 othersReadyUs);

} // namespace twinbench
