#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// The check before the latest start or resume. Null if there was none.
const LoggedProbe* openingCheck(const MachineLog& log);

/// Sets whether the log's last check failed: it lies within a sweep, and the machine is worse than when that began.
void judgeLatestCheck(MachineLog& log);

/// What the host readings and hardware checks hold against a trial.
Findings machineFindings(const LoggedTrial& trial, const MachineLog& log);

/// The GPU's energy for each token of a pooled cell, from the power readings that lie inside prefill or decode.
void addEnergy(CellResult& cell, const MachineLog& log);

} // namespace twinbench
