#pragma once

#include "models/common/result.h"
#include "models/records/row_log.h"

namespace twinbench {

bool isSameHardware(const MachineIdentity& a, const MachineIdentity& b);

/// Never one with a bad verdict, or with none but far below its chip's band.
bool canBeBaseline(const ProbeRecord& probe);

/// Refuses a twin of other hardware, or one that is not well itself.
Result<> checkTwin(const MachineIdentity& machine, const ProbeRecord& twin);

/// For each series of `probe`, the middle one among its like in the healthy probes of the same hardware.
ProbeReference ownPastReference(const ProbeRecord& probe, const QList<ProbeRecord>& history);

/// Refuses a twin that is other hardware, sick, or probed in another way.
Result<ProbeReference> twinReference(const ProbeRecord& probe, const ProbeRecord& twin);

/// The check that says most about a session: the latest bad one, else the latest. Null if it has none.
const ProbeRecord* mostRelevantProbe(const MachineLog& log);

} // namespace twinbench
