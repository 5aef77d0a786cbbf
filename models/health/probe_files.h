#pragma once

#include "models/common/result.h"
#include "models/records/records.h"

namespace twinbench {

constexpr const char* probeFormat = "twinbench-probe/1";

/// What `probe --format json` prints: the verdict and medians for scripts, and the whole record under "probe".
QByteArray probeJson(const ProbeRecord& probe);

/// Reads the record back. The verdict and medians beside it are derived anew, never trusted.
Result<ProbeRecord> parseProbeJson(const QByteArray& bytes);

/// A history is `probe` records, one a line. A later one with the same start replaces the earlier.
QList<ProbeRecord> parseProbeHistory(const QByteArray& lines);

/// Adds one line of a probe tool: a timed repeat, or why a microbenchmark cannot be had. None if it is neither.
std::optional<Microbenchmark> addProbeLine(ProbeRecord& probe, QByteArrayView line);

/// One timed repeat as a probe tool prints it. Times are seconds since 1970.
QByteArray probeLine(const ProbeSeries& series, double value, double from, double to);
QByteArray probeErrorLine(Microbenchmark microbenchmark, const QString& reason);

/// The probe with the samples of pasted `powermetrics` output as its telemetry. Refuses output from another time.
Result<ProbeRecord> withPowermetrics(ProbeRecord probe, const QString& output);

constexpr const char* powermetricsCommand = "sudo powermetrics --samplers gpu_power,cpu_power,thermal -i 1000 -n 5";

} // namespace twinbench
