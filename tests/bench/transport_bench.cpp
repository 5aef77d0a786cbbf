// The program itself against a server with known send times, beside a bare socket.

#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"
#include "tests/bench/bare_socket.h"
#include "tests/bench/report.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"

#include <QCoreApplication>

#include <algorithm>

using namespace twinbench;
using namespace twinbench::test;

namespace {

const QTemporaryDir folder;

QStringList runArguments(const ScriptedServer& server, int tier, int trials, int outputTokens, int streams = 1)
{
    return {"run",
            "--url",
            server.url(),
            "--modes",
            "uncached",
            "--no-probe",
            "--force",
            "-o",
            folder.filePath("bench.twinbench"),
            "--contexts",
            QString::number(tier),
            "--trials",
            QString::number(trials),
            "--output-tokens",
            QString::number(outputTokens),
            "--concurrency",
            QString::number(streams)};
}

CellResult measure(const QStringList& arguments)
{
    if (const ProgramRun run = runTwinbench(arguments); run.exitCode != 0)
        qFatal("%s", qPrintable(run.err));
    const auto loaded = loadSession(folder.filePath("bench.twinbench"));
    return loaded->session.result(loaded->session.rows().first().key).cells.front();
}

double percentOff(double value, double truth)
{
    return std::abs(value / truth - 1) * 100;
}

/// The two take turns, so that both see the same machine.
double ttftLagMs(int tier, double firstTokenMs, int trials)
{
    const ScriptedServer server({.hasCache = false, .firstTokenMs = firstTokenMs, .prefillTps = 1e15});
    std::vector<double> ours;
    std::vector<double> bare;
    for (int turn = 0; turn < 3; ++turn) {
        const std::vector<double> samples = measure(runArguments(server, tier, trials, 2)).ttftMs->samples;
        ours.insert(ours.end(), samples.begin(), samples.end());
        const QByteArray body = server.requests().last().body;
        while (bare.size() < ours.size())
            bare.push_back(bench::bareArrivalsMs(server.port(), body).at(0));
    }
    std::printf("       %d tokens: bare socket %.3f ms, Twinbench %.3f ms\n", tier, *median(bare), *median(ours));
    return *median(ours) - *median(bare);
}

double residentMib()
{
    const ScriptedServer server({.hasCache = false, .firstTokenMs = 100});
    QProcess process;
    process.start(TWINBENCH_PROGRAM, runArguments(server, 262'079, 5, 65));
    qint64 most = 0;
    while (!process.waitForFinished(5) && process.state() != QProcess::NotRunning)
        most = std::max(most, platform::memoryOfProcessTree(process.processId()).value_or(0));
    return most > 0 ? static_cast<double>(most) / (1 << 20) : NAN;
}

/// From the last token of one trial until the server has read the next request.
std::vector<double> gapsBetweenTrialsMs(int tier, int trials)
{
    std::mutex mutex;
    std::vector<double> gaps;
    double lastTokenMs = 0;
    const ScriptedServer server(
        {.hasCache = false, .firstTokenMs = 10, .alter = [&](const Completion& completion, Reply& reply) {
             const std::lock_guard lock(mutex);
             const double nowMs = static_cast<double>(monotonicUs()) / 1000;
             if (completion.promptTokens == tier)
                 gaps.push_back(nowMs - lastTokenMs);
             lastTokenMs = nowMs + reply.pieces.last().atMs;
         }});
    measure(runArguments(server, tier, trials, 16));
    return gaps;
}

/// With the thread that started the sweep blocked for 500 ms at a time.
double longestGapWhileBlockedMs()
{
    const ScriptedServer server({.hasCache = false, .decodeTps = 100});
    Plan plan = planFor(server.url());
    plan.modes = {Mode::Uncached};
    plan.outputTokens = 150;
    SweepRun sweep;
    sweep.onProgress = [blocks = 0](SweepJob&, const Progress& progress) mutable {
        if (progress.cell && blocks++ < 2)
            QThread::msleep(500);
    };
    sweep.run(plan);
    const std::vector<qint64> gaps = sweep.cell(256).rounds.back().first().events.gapsUs;
    return static_cast<double>(*std::max_element(gaps.begin() + 1, gaps.end())) / 1000;
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    bench::Report report;
    report.atMost("Median TTFT later than a bare socket's, 1,024 tokens", ttftLagMs(1024, 20, 30), 0.25, "ms");
    report.atMost("Median TTFT later than a bare socket's, 262,079 tokens", ttftLagMs(262'079, 150, 12), 0.25, "ms");

    const ScriptedServer fast({.hasCache = false, .decodeTps = 400});
    report.atMost("Decode error at 400 tok/s",
                  percentOff(measure(runArguments(fast, 1024, 9, 129)).decodeTps->median, 400), 0.2, "%");

    const ScriptedServer many({.hasCache = false, .firstTokenMs = 300, .decodeTps = 200});
    const CellResult loaded = measure(runArguments(many, 256, 3, 801, 64));
    report.atMost("Per-stream error, 64 streams at 200 tok/s", percentOff(loaded.decodeTps->median, 200), 1, "%");
    report.atMost("Aggregate error, 64 streams at 200 tok/s", percentOff(loaded.aggregateTps->median, 64 * 200), 1,
                  "%");

    const std::vector<double> gaps = gapsBetweenTrialsMs(4096, 200);
    report.note("Time between trials, median of 200", *median(gaps), "ms");
    report.atMost("Time between trials, 99th percentile", *quantile(gaps, 0.99), 50, "ms");
    report.atMost("Longest gap of 10 ms tokens while the caller is blocked 500 ms", longestGapWhileBlockedMs(), 30,
                  "ms");
    report.atMost("Resident memory without the window, 262,079-token prompts", residentMib(), 60, "MiB");
    return report.exitCode();
}
