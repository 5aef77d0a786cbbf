#pragma once

#include "models/records/records.h"

namespace twinbench {

constexpr size_t fewestRepeats = 10;

struct MicrobenchmarkInfo {
    const char* title;
    const char* unit;
    /// The field that holds its median in `probe --format json`.
    const char* field;
};

MicrobenchmarkInfo infoOf(Microbenchmark microbenchmark);

/// Null if the microbenchmark was not measured.
const ProbeSeries* findSeries(const std::vector<ProbeSeries>& all, Microbenchmark microbenchmark);
/// The series in `all` that `series` may be compared with: the same microbenchmark, kind and device. Null if there is
/// none.
const ProbeSeries* findComparable(const std::vector<ProbeSeries>& all, const ProbeSeries& series);

double medianOf(const ProbeSeries& series);
/// The interquartile range of the samples ÷ their median.
double spreadOf(const ProbeSeries& series);
/// "GPU matmul", or "MLX matmul (no GPU)" where the tool found no GPU.
QString titleOf(const ProbeSeries& series);
/// A value with its unit, such as "7.23 TFLOP/s".
QString probeValueText(Microbenchmark microbenchmark, double value);

/// Whether the series counts towards the verdict. Dispatch latency, and work that a GPU tool did on the CPU, are only
/// shown.
bool decidesVerdict(const ProbeSeries& series);
/// The series by which compute speed is judged: the GPU's if there is one, else the CPU's. Null if there is neither.
const ProbeSeries* computeSeries(const ProbeRecord& probe);
/// This series' speed ÷ that of the comparable series in `reference`. Below 1 is slower. None if there is no such
/// series.
std::optional<double> speedRatio(const ProbeSeries& series, const std::vector<ProbeSeries>& reference);

/// How the samples of a series behave over time.
enum class TraceShape { Flat, Erratic, RampsDown, Oscillates };

TraceShape shapeOf(const ProbeSeries& series);
/// The median of the last third of the samples ÷ that of the first.
double endToStart(const ProbeSeries& series);

} // namespace twinbench
