#include "app/health/cpu_probe.h"

#include "app/health/triad.h"
#include "app/host/host_readings.h"
#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"

#include <QLibrary>
#include <QThread>

namespace twinbench {
namespace {

// Without optimisation the triad is limited by its own loop, not by memory. The note makes its kind differ, so that
// it is never compared with an optimised build's.
#ifdef __OPTIMIZE__
constexpr const char* buildNote = "";
#else
constexpr const char* buildNote = ", unoptimised build";
#endif

using Sgemm = void (*)(int order, int transposeA, int transposeB, int m, int n, int k, float alpha, const float* a,
                       int lda, const float* b, int ldb, float beta, float* c, int ldc);

struct Blas {
    QString name;
    QString version;
    Sgemm sgemm = nullptr;
    std::optional<int> threads;
};

Blas loadBlas()
{
    for (const QString& path : platform::blasLibraries()) {
        QLibrary library(path);
        Blas blas{.name = path.section('/', -1), .sgemm = reinterpret_cast<Sgemm>(library.resolve("cblas_sgemm"))};
        if (!blas.sgemm)
            continue;
        if (const auto config = reinterpret_cast<const char* (*)()>(library.resolve("openblas_get_config"))) {
            blas.name = "OpenBLAS";
            blas.version = QString::fromLatin1(config()).section(' ', 1, 1);
        }
        if (const auto threads = reinterpret_cast<int (*)()>(library.resolve("openblas_get_num_threads")))
            blas.threads = threads();
        return blas;
    }
    return {};
}

double epochSeconds()
{
    return static_cast<double>(QDateTime::currentMSecsSinceEpoch()) / 1000;
}

double secondsSince(qint64 beganUs)
{
    return static_cast<double>(monotonicUs() - beganUs) / 1e6;
}

/// Warms up, then prints repeated measurements for `seconds`. `rateOver(s)` works for about s seconds and returns
/// the rate that it reached.
void repeatTimed(const ProbeSeries& series, double seconds, const std::function<double(double)>& rateOver,
                 const ProbeLineSink& print)
{
    constexpr double warmUpSeconds = 0.3;
    rateOver(warmUpSeconds);
    const qint64 beganUs = monotonicUs();
    for (size_t repeats = 0; repeats < fewestRepeats || secondsSince(beganUs) < seconds; ++repeats) {
        const double from = epochSeconds();
        const double rate = rateOver(std::min(seconds / 20, 0.5));
        print(probeLine(series, rate, from, epochSeconds()));
    }
}

} // namespace

void probeCpuMatmul(double seconds, const ProbeLineSink& print)
{
    const Blas blas = loadBlas();
    if (!blas.sgemm) {
        print(probeErrorLine(Microbenchmark::CpuMatmul, "No BLAS library was found. On Debian, install libopenblas0."));
        return;
    }
    constexpr int side = cpuMatmulSide;
    constexpr int rowMajor = 101;
    constexpr int notTransposed = 111;
    std::vector<float> a(size_t{side} * side);
    for (size_t index = 0; index < a.size(); ++index)
        a[index] = static_cast<float>(index % 251) / 251;
    const std::vector<float> b(a.rbegin(), a.rend());
    std::vector<float> c(a.size());
    const auto gflopsOver = [&](double least) {
        const qint64 beganUs = monotonicUs();
        int runs = 0;
        for (; runs == 0 || secondsSince(beganUs) < least; ++runs)
            blas.sgemm(rowMajor, notTransposed, notTransposed, side, side, side, 1, a.data(), side, b.data(), side, 0,
                       c.data(), side);
        return 2.0 * side * side * side * runs / secondsSince(beganUs) / 1e9;
    };
    const QString kind = text("%1 fp32 matmul %2, %3", blas.name, QString::number(side),
                              counted(blas.threads.value_or(QThread::idealThreadCount()), "thread"));
    repeatTimed({Microbenchmark::CpuMatmul, kind, blas.version}, seconds, gflopsOver, print);
}

void probeCpuBandwidth(double seconds, const ProbeLineSink& print)
{
    constexpr qint64 needed = 4 * Triad::arrayBytes;
    if (const auto available = platform::availableMemoryBytes(); available && *available < needed) {
        print(probeErrorLine(Microbenchmark::CpuBandwidth, text("It needs %1 of memory, and %2 is available.",
                                                                sizeText(needed), sizeText(available))));
        return;
    }
    const int threads = QThread::idealThreadCount();
    Triad triad(threads);
    const QString kind = text("triad of %1 MiB arrays, %2", Triad::arrayBytes >> 20, counted(threads, "thread"));
    repeatTimed(
        {Microbenchmark::CpuBandwidth, kind + buildNote}, seconds, [&](double least) { return triad.run(least); },
        print);
}

QString foundBlas()
{
    const Blas blas = loadBlas();
    return (blas.name + ' ' + blas.version).trimmed();
}

} // namespace twinbench
