#pragma once

#include "models/records/records.h"

namespace twinbench {

constexpr size_t fewestRepeats = 10;

struct MicrobenchmarkInfo {
    const char* title;
    const char* unit;
    /// Its median's name in `probe --format json`.
    const char* field;
};

MicrobenchmarkInfo infoOf(Microbenchmark microbenchmark);

/// Null if the microbenchmark was not measured.
const ProbeSeries* findSeries(const std::vector<ProbeSeries>& all, Microbenchmark microbenchmark);
/// The series of the same microbenchmark and kind, or null.
const ProbeSeries* findComparable(const std::vector<ProbeSeries>& all, const ProbeSeries& series);

double medianOf(const ProbeSeries& series);
/// The width of the middle half of the samples ÷ their median.
double spreadOf(const ProbeSeries& series);
/// "GPU matmul", or "MLX matmul (on the CPU)" where the tool had no GPU.
QString titleOf(const ProbeSeries& series);
/// "7.23 TFLOP/s".
QString probeValueText(Microbenchmark microbenchmark, double value);

/// False for the microbenchmarks that are evidence only: latency, and a GPU tool's work on the CPU.
bool decidesVerdict(const ProbeSeries& series);
/// The series that stands for compute: the GPU's if there is one. Null if there is none.
const ProbeSeries* computeSeries(const ProbeRecord& probe);
/// This series' speed ÷ that of its like in `reference`.
std::optional<double> speedRatio(const ProbeSeries& series, const std::vector<ProbeSeries>& reference);

enum class TraceShape { Flat, Erratic, RampsDown, Oscillates };

TraceShape shapeOf(const ProbeSeries& series);
/// The median of the last third of the samples ÷ that of the first.
double endToStart(const ProbeSeries& series);

} // namespace twinbench
