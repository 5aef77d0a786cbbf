#pragma once

#include "models/common/result.h"
#include "models/records/records.h"

namespace twinbench {

constexpr const char* probeFormat = "twinbench-probe/1";

/// What `probe --format json` prints: the verdict and medians for scripts, and the whole record under "probe".
QByteArray probeJson(const ProbeRecord& probe);

/// Reads the record under "probe". The verdict and medians in the file are ignored, and derived again from the samples.
Result<ProbeRecord> parseProbeJson(const QByteArray& bytes);

/// Reads a history file, which has one `probe` record a line. Of two records with the same start time, the later one is
/// kept.
QList<ProbeRecord> parseProbeHistory(const QByteArray& lines);

/// Adds one line of a probe tool's output to `probe`: either a timed repeat, or the reason why a microbenchmark could
/// not run. Returns that microbenchmark, or none if the line is neither.
std::optional<Microbenchmark> addProbeLine(ProbeRecord& probe, QByteArrayView line);

/// One timed repeat as a probe tool prints it. Times are seconds since 1970.
QByteArray probeLine(const ProbeSeries& series, double value, double from, double to);
QByteArray probeErrorLine(Microbenchmark microbenchmark, const QString& reason);

/// Returns the probe with the samples of pasted `powermetrics` output as its telemetry. Fails unless some sample was
/// taken while the probe loaded the GPU.
Result<ProbeRecord> withPowermetrics(ProbeRecord probe, const QString& output);

constexpr const char* powermetricsCommand = "sudo powermetrics --samplers gpu_power,cpu_power,thermal -i 1000 -n 5";

} // namespace twinbench
