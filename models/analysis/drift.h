#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Whether the row's smallest tier had slowed when it was measured again during this visit to the server.
std::optional<Finding> findDrift(const RowResult& row, const Visit* visit);

/// The closing check opens a run's first row again after the last one, and measures its smallest tier. One request can
/// be slow by chance, so it takes this many in a row to show that the machine has changed.
constexpr int closingCheckRounds = 3;

/// The row that the run measured first, if others followed it and it has a figure to hold the closing check against.
const RowResult* rowForClosingCheck(const std::vector<const RowResult*>& rows, const RunRecord& run);

/// Whether the closing check, which is the row's latest visit, needs a further round to decide.
bool closingCheckIsOpen(const RowResult& row);

/// A change of speed from the first row of a run to its last. It holds against every warm cell of that run.
struct RunDrift {
    RunRecord run;
    Finding finding;

    bool operator==(const RunDrift&) const = default;
};

/// By the closing check. For a run that `hasEnded` without one, by the drift checks within its rows.
std::optional<RunDrift> findDriftAcrossRows(const std::vector<const RowResult*>& rows, const RunRecord& run,
                                            bool hasEnded);

} // namespace twinbench
