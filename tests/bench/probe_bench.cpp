// The probes against numpy and a plain triad, the cost of sampling, and the quick check's time.
// `probe_bench N` takes N quick checks instead, and counts the false alarms: run that on a quiet machine.

#include "app/health/cpu_probe.h"
#include "app/health/health_store.h"
#include "app/health/triad.h"
#include "app/host/host_sampler.h"
#include "app/process/tool_process.h"
#include "models/common/statistics.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "tests/bench/report.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QThread>

#include <ctime>
#include <thread>

using namespace twinbench;

namespace {

double probed(void (*probe)(double, const ProbeLineSink&))
{
    ProbeRecord record{.startedAt = QDateTime::currentDateTimeUtc()};
    probe(1, [&](const QByteArray& line) { addProbeLine(record, line); });
    return record.series.empty() ? 0 : medianOf(record.series.front());
}

/// The system's Python, whose numpy uses the system's BLAS. A wheel from PyPI brings its own.
double numpyGflops()
{
    const QString script = QString(R"(
import numpy, statistics, timeit
n = %1
a, b, c = (numpy.random.rand(n, n).astype(numpy.float32) for _ in range(3))
times = timeit.repeat(lambda: numpy.matmul(a, b, out=c), number=1, repeat=18)
print(2 * n**3 / statistics.median(times[3:]) / 1e9))")
                               .arg(cpuMatmulSide);
    return toolOutput({"/usr/bin/python3", "-c", script}, 120'000).toDouble();
}

double plainTriadGbs()
{
    const size_t size = Triad::arrayBytes / sizeof(float);
    const auto threads = static_cast<size_t>(QThread::idealThreadCount());
    std::vector<float> a(size);
    const std::vector<float> b(size, 1);
    const std::vector<float> c(size, 2);
    std::vector<double> rates;
    for (int repeat = 0; repeat < 15; ++repeat) {
        QElapsedTimer timer;
        timer.start();
        std::vector<std::thread> workers;
        for (size_t part = 0; part < threads; ++part) {
            workers.emplace_back([&, from = size * part / threads, to = size * (part + 1) / threads] {
                for (size_t index = from; index < to; ++index)
                    a[index] = b[index] + 3 * c[index];
            });
        }
        for (std::thread& worker : workers)
            worker.join();
        rates.push_back(3.0 * Triad::arrayBytes / static_cast<double>(timer.nsecsElapsed()));
    }
    return *median(rates);
}

/// In turns, so that both sides meet the same noise.
void race(bench::Report& report, const char* what, const char* unit, void (*probe)(double, const ProbeLineSink&),
          double (*rival)())
{
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < 5; ++round) {
        ours.push_back(probed(probe));
        theirs.push_back(rival());
    }
    report.note("the probe", *median(ours), unit);
    report.note(what, *median(theirs), unit);
    report.atMost("its rate ÷ the probe's", *median(theirs) > 0 ? *median(theirs) / *median(ours) : qInf(), 1 / 0.9,
                  "×");
}

double samplingPercent()
{
    constexpr int seconds = 22;
    const HostSampler sampler([](const HostRecord&) {});
    const std::clock_t before = std::clock();
    QTimer::singleShot(seconds * 1000, &QCoreApplication::quit);
    QCoreApplication::exec();
    return 100.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds;
}

double quickCheckSeconds()
{
    QElapsedTimer timer;
    timer.start();
    const bool answered = toolOutput({TWINBENCH_PROGRAM, "probe"}, 120'000).contains("CPU matmul");
    return answered ? static_cast<double>(timer.elapsed()) / 1000 : qInf();
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    bench::Report report;
    if (const int checks = QCoreApplication::arguments().value(1).toInt(); checks > 0) {
        int alarms = 0;
        for (int check = 0; check < checks; ++check) {
            const bool answered = qIsFinite(quickCheckSeconds());
            const Diagnosis diagnosis =
                answered ? diagnose(loadProbeHistory().last()) : Diagnosis{Health::Slow, "No answer."};
            alarms += isFine(diagnosis.verdict) ? 0 : 1;
            std::printf("%s: %s\n", qPrintable(nameOf(diagnosis.verdict)), qPrintable(diagnosis.summary));
        }
        report.atMost("false alarms", alarms, 0, "");
        return report.exitCode();
    }
    report.atMost("sampling the host", samplingPercent(), 1, "% of a core");
    report.atMost("the quick check", quickCheckSeconds(), 15, "s");
    race(report, "numpy's matmul", "GFLOP/s", probeCpuMatmul, numpyGflops);
    race(report, "a plain threaded triad", "GB/s", probeCpuBandwidth, plainTriadGbs);
    return report.exitCode();
}
