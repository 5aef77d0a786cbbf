#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// The check before the latest start or resume. Null if there was none.
const LoggedProbe* openingCheck(const MachineLog& log);

/// Sets whether the log's last check failed: it lies within a sweep, and the machine is worse than when that began.
void judgeLatestCheck(MachineLog& log);

/// What the host readings and hardware checks hold against a trial.
Findings machineFindings(const LoggedTrial& trial, const MachineLog& log);

/// The host readings that overlap a span of a trial, whose ends count from the trial's t0. With `inside`, only those
/// that lie within the span for at least nine tenths of their own length.
std::vector<const HostRecord*> hostReadingsOf(const MachineLog& log, const TrialRecord& trial, qint64 fromUs,
                                              qint64 toUs, bool inside);

} // namespace twinbench
