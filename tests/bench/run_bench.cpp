// What `twinbench run` costs as its job grows, and how soon it ends when it is stopped.

#include "tests/app/servers/played_ollama.h"
#include "tests/bench/report.h"
#include "tests/support/run_program.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QTemporaryDir>

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>

using namespace twinbench;
using namespace twinbench::test;

namespace {

double childrenCpuSeconds()
{
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct Job {
    int rows = 1;
    const char* tiers = "64";
    const char* modes = "uncached";
    int trials = 1;
};

double cpuSecondsOf(const Job& job)
{
    Script script{.models = {}, .firstTokenMs = 0.2, .decodeTps = 4000};
    QStringList models;
    for (int row = 0; row < job.rows; ++row) {
        // Five quants of each model, so that rows share curves as they do in a real grid.
        script.models << QString("model%1-7b-Q%2_K").arg(row / 5).arg(2 + row % 5);
        models << "--model" << script.models.last();
    }
    const ScriptedServer server(script);
    const QTemporaryDir folder;
    const double before = childrenCpuSeconds();
    const ProgramRun run =
        runTwinbench(QStringList{"run", "--url", server.url(), "--contexts", job.tiers, "--modes", job.modes,
                                 "--output-tokens", "12", "--trials", QString::number(job.trials), "--no-probe", "-o",
                                 folder.filePath("run.twinbench")} +
                     models);
    if (run.exitCode != 0)
        qFatal("The run failed: %s", qPrintable(run.err.right(500)));
    return childrenCpuSeconds() - before;
}

/// Takes the two in turn, and the least of three, since noise only adds.
void compareCost(const char* what, const Job& small, const Job& fourTimes, bench::Report& report)
{
    double smallSeconds = HUGE_VAL;
    double largeSeconds = HUGE_VAL;
    for (int turn = 0; turn < 3; ++turn) {
        smallSeconds = std::min(smallSeconds, cpuSecondsOf(small));
        largeSeconds = std::min(largeSeconds, cpuSecondsOf(fourTimes));
    }
    report.note(what, largeSeconds, "s");
    report.atMost("  ÷ that of a quarter as many", largeSeconds / smallSeconds, 4.6, "×");
}

/// An Ollama whose model Twinbench loaded hangs in a trial, and then answers nothing, not even the call to unload.
void stopWithAHungServer(bench::Report& report)
{
    std::atomic_int completions = 0;
    const PlayedOllama ollama({}, [&](const Request& request) {
        completions += request.json().contains("prompt") ? 1 : 0;
        return completions >= 8;
    });
    const QTemporaryDir folder;
    QProcess process;
    process.start(TWINBENCH_PROGRAM, {"run", "--url", ollama.server.url(), "--model", "qwen3", "--contexts", "256",
                                      "--trials", "20", "--no-probe", "-o", folder.filePath("run.twinbench")});
    while (completions < 8 && process.state() != QProcess::NotRunning)
        process.waitForFinished(10);
    if (process.state() == QProcess::NotRunning)
        qFatal("The run ended before the server hung: %s", process.readAllStandardError().constData());
    QElapsedTimer stopping;
    stopping.start();
    ::kill(static_cast<pid_t>(process.processId()), SIGINT);
    process.waitForFinished(60'000);
    report.atMost("From Ctrl-C to the exit, with a server that has hung",
                  static_cast<double>(stopping.elapsed()) / 1000, 5, "s");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    bench::Report report;
    compareCost("CPU time for 1,000 trials of one cell", {.trials = 250}, {.trials = 1000}, report);
    constexpr const char* tiers = "32,64,128,256,512";
    compareCost("CPU time for 200 trials of each of 10 cells", {1, tiers, "uncached,cached", 50},
                {1, tiers, "uncached,cached", 200}, report);
    compareCost("CPU time for 120 rows of 10 cells, at 2 trials", {30, tiers, "uncached,cached", 2},
                {120, tiers, "uncached,cached", 2}, report);
    stopWithAHungServer(report);
    return report.exitCode();
}
