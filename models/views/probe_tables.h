#pragma once

#include "models/display/table.h"
#include "models/session/session.h"

namespace twinbench {

/// Each microbenchmark's median beside its reference.
Table readingsTable(const ProbeRecord& probe);

/// Each reading that could not be had, and why.
QStringList unavailableLines(const ProbeRecord& probe);

/// The machine's identity and its state during the probe.
Table hostTable(const ProbeRecord& probe);

/// A row a probe, in the order given.
Table probeHistoryTable(const QList<ProbeRecord>& probes);

/// What `twinbench probe` prints.
QString probeText(const ProbeRecord& probe);

/// "studio-a, 2026-01-02 03:04".
QString probeLabel(const ProbeRecord& probe);

/// "healthy", or "wedged-clock: Compute is…" for a session's worst check. Empty if it has none.
QString sessionHealthText(const Session& session);

/// The verdict's name if a check of the session found something wrong; else empty.
QString sessionAilment(const Session& session);

/// The highest nice value of the session's servers; empty if it was never read.
QString serverNiceText(const Session& session);

} // namespace twinbench
