#pragma once

#include "models/common/result.h"
#include "models/session/warm_ups.h"

namespace twinbench {

/// Holds this machine's probes and warm-ups.
QString healthFolder();

/// The oldest first. A damaged line costs only that probe.
QList<ProbeRecord> loadProbeHistory();
Result<> keepProbe(const ProbeRecord& probe);

/// Sets the probe's reference: the twin's probe if it is healthy and comparable, else this machine's earlier healthy
/// probes. If the twin's is refused, the reason is added to the unavailable readings.
void chooseReference(ProbeRecord& probe, const std::optional<ProbeRecord>& twin);

/// The probe of the twin that was chosen in the window. It is the reference of every probe that names no other.
std::optional<ProbeRecord> keptTwinProbe();
Result<> keepTwinProbe(const ProbeRecord& twin);
void forgetTwinProbe();

/// Reads a probe file. From a session, takes its latest probe that is fit to be a reference, or else its latest.
Result<ProbeRecord> loadProbe(const QString& path);

QList<WarmUp> loadWarmUps();
Result<> keepWarmUp(const WarmUp& warmUp);

} // namespace twinbench
