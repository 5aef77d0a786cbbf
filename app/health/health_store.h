#pragma once

#include "models/common/result.h"
#include "models/session/warm_ups.h"

namespace twinbench {

/// Holds this machine's probes and warm-ups.
QString healthFolder();

/// The oldest first. A damaged line costs only that probe.
QList<ProbeRecord> loadProbeHistory();
Result<> keepProbe(const ProbeRecord& probe);

/// Gives the probe its reference: the twin if that can be one, else the machine's own healthy past.
/// Why a twin was refused is added to the unavailable readings.
void chooseReference(ProbeRecord& probe, const std::optional<ProbeRecord>& twin);

/// The twin that was chosen in the window. It is the reference of every check that names no other.
std::optional<ProbeRecord> keptTwin();
Result<> keepTwin(const ProbeRecord& twin);
void forgetTwin();

/// A probe file, or a session's latest check that can be a baseline (else its latest).
Result<ProbeRecord> loadProbe(const QString& path);

QList<WarmUp> loadWarmUps();
Result<> keepWarmUp(const WarmUp& warmUp);

} // namespace twinbench
