#pragma once

#include "models/common/result.h"
#include "models/records/row_log.h"

namespace twinbench {

bool isSameHardware(const MachineIdentity& a, const MachineIdentity& b);

/// Whether other probes may be judged against this one. Not if its verdict is bad, if it is far below its chip's band,
/// or if its GPU reported 0 MHz under load.
bool canBeBaseline(const ProbeRecord& probe);

/// Fails if the twin has different hardware, or if its own probe cannot serve as a reference.
Result<> checkTwin(const MachineIdentity& machine, const ProbeRecord& twinProbe);

/// A reference from this machine's history: for each series of `probe`, the median one of the comparable series in
/// earlier healthy probes of the same hardware.
ProbeReference ownPastReference(const ProbeRecord& probe, const QList<ProbeRecord>& history);

/// A reference from a twin's probe. Fails as `checkTwin` does, and if the two probes have no comparable series.
Result<ProbeReference> twinReference(const ProbeRecord& probe, const ProbeRecord& twinProbe);

/// The probe to show for a session: the latest with a bad verdict, or else the latest. Null if it has none.
const ProbeRecord* mostRelevantProbe(const MachineLog& log);

} // namespace twinbench
