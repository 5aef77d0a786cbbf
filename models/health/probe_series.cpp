#include "models/health/probe_series.h"

#include "models/common/statistics.h"
#include "models/common/text.h"

#include <algorithm>
#include <numeric>

namespace twinbench {
namespace {

/// A quantile of the first (0), middle (1) or last (2) third of the samples.
double quantileOfThird(const std::vector<double>& values, int third, double share)
{
    const auto size = std::ssize(values);
    return quantile({values.begin() + size * third / 3, values.begin() + size * (third + 1) / 3}, share).value_or(0);
}

/// Whether the speed falls during the series, as it does when a machine heats up.
bool rampsDown(const ProbeSeries& series)
{
    constexpr double longSeconds = 20;
    const auto third = [&](int which, double share) { return quantileOfThird(series.values, which, share); };
    if (third(2, 0.8) >= third(0, 0.2))
        return false;
    if (!series.endSeconds.empty() && series.endSeconds.back() - series.startSeconds >= longSeconds)
        return std::min(endToStart(series),
                        third(2, 0.5) / *median({series.values.begin(), series.values.begin() + 5})) < 0.88;
    // In a short series, a single drop is more likely another process than heat, so each third must be slower than the
    // one before.
    return endToStart(series) < 0.8 && third(1, 0.5) < 0.95 * third(0, 0.5) && third(2, 0.5) < 0.95 * third(1, 0.5);
}

/// Whether the speed rises and falls periodically. The samples must vary widely, and their autocorrelation must turn
/// clearly negative at one lag (half a period) and then strongly positive at a longer one (a whole period).
bool oscillates(const ProbeSeries& series)
{
    const std::vector<double>& values = series.values;
    if (spreadOf(series) < 0.12)
        return false;
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    const auto covariance = [&](size_t lag) {
        double sum = 0;
        for (size_t index = lag; index < values.size(); ++index)
            sum += (values[index] - mean) * (values[index - lag] - mean);
        return sum / static_cast<double>(values.size() - lag);
    };
    // A short series often has a high autocorrelation by chance, so it has to pass a higher threshold.
    const double needed = (values.size() < 40 ? 0.85 : 0.6) * covariance(0);
    bool wasNegative = false;
    for (size_t lag = 1; lag <= std::min<size_t>(values.size() / 3, 200); ++lag) {
        if (wasNegative && covariance(lag) >= needed)
            return true;
        wasNegative |= covariance(lag) < -needed / 2;
    }
    return false;
}

} // namespace

MicrobenchmarkInfo infoOf(Microbenchmark microbenchmark)
{
    static constexpr std::array all{MicrobenchmarkInfo{"GPU matmul", "GFLOP/s", "gpu_gflops"},
                                    MicrobenchmarkInfo{"GPU 4-bit matmul", "GFLOP/s", "gpu_4bit_gflops"},
                                    MicrobenchmarkInfo{"GPU bandwidth", "GB/s", "gpu_bandwidth_gbs"},
                                    MicrobenchmarkInfo{"GPU dispatch", "µs", "gpu_dispatch_us"},
                                    MicrobenchmarkInfo{"GPU's matmul on the CPU", "GFLOP/s", "mlx_cpu_gflops"},
                                    MicrobenchmarkInfo{"1B model prefill", "tok/s", "model_prefill_tps"},
                                    MicrobenchmarkInfo{"1B model decode", "tok/s", "model_decode_tps"},
                                    MicrobenchmarkInfo{"CPU matmul", "GFLOP/s", "cpu_gflops"},
                                    MicrobenchmarkInfo{"Memory bandwidth", "GB/s", "bandwidth_gbs"}};
    static_assert(all.size() == EnumNames<Microbenchmark>::names.size());
    return all[static_cast<size_t>(microbenchmark)];
}

const ProbeSeries* findSeries(const std::vector<ProbeSeries>& all, Microbenchmark microbenchmark)
{
    const auto found = std::find_if(all.begin(), all.end(), [&](const ProbeSeries& one) {
        return one.microbenchmark == microbenchmark && medianOf(one) > 0;
    });
    return found == all.end() ? nullptr : &*found;
}

const ProbeSeries* findComparable(const std::vector<ProbeSeries>& all, const ProbeSeries& series)
{
    const ProbeSeries* other = findSeries(all, series.microbenchmark);
    return other && other->kind == series.kind && other->onGpu == series.onGpu ? other : nullptr;
}

double medianOf(const ProbeSeries& series)
{
    return median(series.values).value_or(0);
}

double spreadOf(const ProbeSeries& series)
{
    const double middle = medianOf(series);
    return middle > 0 ? (*quantile(series.values, 0.75) - *quantile(series.values, 0.25)) / middle : 0;
}

QString titleOf(const ProbeSeries& series)
{
    QString title = infoOf(series.microbenchmark).title;
    if (series.onGpu || series.microbenchmark >= Microbenchmark::CpuMatmul)
        return title;
    return series.microbenchmark == Microbenchmark::MlxCpuMatmul ? "MLX matmul, CPU stream"
                                                                 : title.replace("GPU", "MLX") + " (no GPU)";
}

QString probeValueText(Microbenchmark microbenchmark, double value)
{
    const QString unit = infoOf(microbenchmark).unit;
    return unit == "GFLOP/s" && value >= 1000 ? text("%1 TFLOP/s", value / 1000) : text("%1 %2", value, unit);
}

bool decidesVerdict(const ProbeSeries& series)
{
    return series.microbenchmark >= Microbenchmark::CpuMatmul ||
           (series.onGpu && series.microbenchmark != Microbenchmark::GpuDispatch);
}

const ProbeSeries* computeSeries(const ProbeRecord& probe)
{
    for (const Microbenchmark microbenchmark :
         {Microbenchmark::GpuMatmul, Microbenchmark::ModelPrefill, Microbenchmark::CpuMatmul}) {
        if (const ProbeSeries* series = findSeries(probe.series, microbenchmark); series && decidesVerdict(*series))
            return series;
    }
    return nullptr;
}

std::optional<double> speedRatio(const ProbeSeries& series, const std::vector<ProbeSeries>& reference)
{
    const ProbeSeries* other = findComparable(reference, series);
    if (!other || medianOf(series) <= 0)
        return std::nullopt;
    const double ratio = medianOf(series) / medianOf(*other);
    return series.microbenchmark == Microbenchmark::GpuDispatch ? 1 / ratio : ratio;
}

TraceShape shapeOf(const ProbeSeries& series)
{
    if (series.values.size() < fewestRepeats || medianOf(series) <= 0)
        return TraceShape::Flat;
    if (rampsDown(series))
        return TraceShape::RampsDown;
    if (oscillates(series))
        return TraceShape::Oscillates;
    const double erraticSpread = series.onGpu ? 0.25 : 0.4;
    return spreadOf(series) >= erraticSpread ? TraceShape::Erratic : TraceShape::Flat;
}

double endToStart(const ProbeSeries& series)
{
    const double start = quantileOfThird(series.values, 0, 0.5);
    return start > 0 ? quantileOfThird(series.values, 2, 0.5) / start : 1;
}

} // namespace twinbench
