#pragma once

#include "models/display/bar_spec.h"
#include "models/session/session.h"

namespace twinbench {

/// A probe beside a twin's, or without one, beside its reference: a pair of bars for each microbenchmark that decides.
BarSpec probeBars(const ProbeRecord& probe, const ProbeRecord* twin = nullptr);

/// Every sample of one microbenchmark over time, beside the same other probe.
ChartSpec traceChart(const ProbeRecord& probe, Microbenchmark microbenchmark, const ProbeRecord* twin = nullptr);

/// One microbenchmark's median over the dates of the probes, a curve a machine and kind. A point's payload is its
/// probe's index.
ChartSpec probeHistoryChart(const QList<ProbeRecord>& probes, Microbenchmark microbenchmark);

/// The host readings of a session over time: CPU, memory, and where it was read, the GPU's power.
QList<ChartSpec> hostCharts(const Session& session);

} // namespace twinbench
