// One pass against ordinary trials on real llama-server, in turns: one_pass_bench [ROUNDS [TOP_TIER [SESSION]]]
// SESSION keeps a copy of those trials, for a look at single steps.
// Then llama-bench and, if tests/bench/peers/run has installed it, llama-benchy take the same depths.

#include "app/platform/paths.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "models/views/model_rows.h"
#include "tests/bench/report.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/http_server.h"
#include "tests/support/real_servers.h"
#include "tests/support/run_sweep.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QProcess>

using namespace twinbench;
using namespace twinbench::test;

namespace {

// One thread leaves a core for the client, as a GPU does. With flash attention, a CPU takes 25 times as long to decode
// a token as to prefill one; without, prefill dominates as it does on a Mac. A step is one batch here, as it is at
// least there.
const QStringList passArguments{"-t", "1", "-fa", "off", "-ub", "128"};
constexpr int passOutput = 65;

double secondsOf(const std::function<void()>& work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.elapsed()) / 1000;
}

Plan passPlanOf(const QList<int>& tiers, const QList<Mode>& modes, int trials)
{
    Plan plan = planFor({}, tiers, referenceFile());
    plan.servers["server"] = launchedLlamaServer();
    plan.rows[0].setup.args = passArguments;
    plan.modes = modes;
    plan.trials = trials;
    plan.outputTokens = passOutput;
    return plan;
}

/// By the wall clock, so that the time between requests counts too.
double secondsFromTo(const TrialRecord& first, const TrialRecord& last)
{
    const qint64 lastUs = timeStream(last.events, {}).lastUs;
    return static_cast<double>(first.startedAt.msecsTo(last.startedAt)) / 1e3 + static_cast<double>(lastUs) / 1e6;
}

/// Each from its first step to the check of that step, with the row's ordinary trial added.
std::vector<double> secondsOfPasses(const SweepRun& sweep)
{
    const TrialRecord check = sweep.trialsAs(Role::CrossCheck).first();
    std::vector<double> seconds;
    const TrialRecord* first = nullptr;
    for (const TrialRecord& trial : sweep.trials) {
        if (!first && trial.isStepOfPass())
            first = &trial;
        if (first && trial.role == Role::Sentinel)
            seconds.push_back(secondsFromTo(*std::exchange(first, nullptr), trial) + secondsFromTo(check, check));
    }
    return seconds;
}

void compareTiers(bench::Report& report, const SweepRun& sweep, const QList<int>& tiers)
{
    int misses = 0;
    for (const int tier : tiers) {
        for (const Metric metric : {Metric::Ttft, Metric::Decode}) {
            const Estimate pass = figureOf(sweep.cell(tier, Mode::OnePass), metric).value();
            const Estimate ordinary = figureOf(sweep.cell(tier), metric).value();
            const double ratio = pass.median / ordinary.median;
            const auto [low, high] = ordinary.interval.value();
            const bool agrees = std::abs(ratio - 1) <= 0.05 || (pass.median >= low && pass.median <= high);
            misses += !agrees;
            std::printf("%-6s %-6s at %6d: pass %9.1f, ordinary %9.1f (%.1f to %.1f), ratio %.3f\n",
                        agrees ? "" : "off", qPrintable(metricName(metric)), tier, pass.median, ordinary.median, low,
                        high, ratio);
        }
    }
    report.atMost("figures neither within 5% nor inside the ordinary interval", misses, 0, "");
}

void measureInTurns(bench::Report& report, const QList<int>& tiers, int rounds, const QString& keptSession)
{
    const SweepRun sweep(passPlanOf(tiers, {Mode::Uncached, Mode::OnePass}, rounds));
    if (!keptSession.isEmpty() && !QFile::copy(sweep.request.sessionPath, keptSession))
        qWarning("%s could not be written.", qPrintable(keptSession));
    if (!sweep.finished())
        qFatal("%s", qPrintable(sweep.outcome.error.message()));
    compareTiers(report, sweep, tiers);
    const auto& points = sweep.session.result("r1").curve.points;
    for (const auto& [metric, least] : {std::pair(Metric::MarginalPrefill, 32), {Metric::Decode, 16}}) {
        const auto inEveryPass = [&, metric = metric](const PassCurve::Point& point) {
            return std::ssize(figureOf(point.cell, metric).value_or(Estimate()).samples) >= rounds;
        };
        report.atLeast(qPrintable(metricName(metric) + " points"),
                       static_cast<double>(std::ranges::count_if(points, inEveryPass)), least, "");
    }
    const double passSeconds = median(secondsOfPasses(sweep)).value();
    const double prefillSeconds = sweep.cell(tiers.last()).ttftMs.value().median / 1000;
    double gridSeconds = 0;
    for (const int tier : tiers)
        gridSeconds += 3 * sweep.cell(tier).totalMs.value().median / 1000;
    report.note("the longest prefill", prefillSeconds, "s");
    report.note("a pass with its two checks", passSeconds, "s");
    report.note("three ordinary trials of each tier", gridSeconds, "s");
    report.atMost("a pass ÷ the longest prefill", passSeconds / prefillSeconds, 1.25, "×");
    report.atMost("a pass as a share of the grid", 100 * passSeconds / gridSeconds, 30, "%");
}

QStringList depthsBelow(const QList<int>& tiers, int step)
{
    QStringList depths;
    for (const int tier : tiers)
        depths << QString::number(tier - step);
    return depths;
}

void timeProgram(const bench::Report& report, const char* what, const QString& program, const QStringList& arguments)
{
    QProcess process;
    const double seconds = secondsOf([&] {
        process.start(program, arguments);
        process.waitForFinished(-1);
    });
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
        qFatal("%s: %s", what, process.readAllStandardError().constData());
    report.note(what, seconds, "s");
}

/// Each whole command, once, for a prefill and a decode figure at each of the seven tiers.
void timeBesidePeers(const bench::Report& report, const QList<int>& tiers)
{
    report.note("a whole run of one pass, from launch to the end",
                secondsOf([&] { const SweepRun sweep(passPlanOf(tiers, {Mode::OnePass}, 1)); }), "s");
    const QString step = QString::number(tiers.first());
    const QStringList depths = depthsBelow(tiers, tiers.first());
    timeProgram(report, "llama-bench -d", QFileInfo(*findProgram(llamaServerName)).path() + "/llama-bench",
                {"-m", referenceFile(), "-t", "1", "-fa", "0", "-ub", "128", "-r", "1", "-p", step, "-n", "32", "-d",
                 depths.join(',')});
    const QString benchy = toolsFolder() + "/peers/llama-benchy/bin/llama-benchy";
    if (!QFileInfo::exists(benchy))
        return;
    // It counts with another tokenizer, so its book is of one word that both take for a single token.
    const HttpServer book(
        [](const Request&) { return Reply::plain(QByteArray(" a").repeated(1 << 19), 200, "text/plain"); });
    const RealServer server({QStringList{*findProgram(llamaServerName), "-m", referenceFile(), "-np", "1", "-c",
                                         QString::number(tiers.last() + 1024), "--port", "{port}"} +
                             passArguments});
    timeProgram(report, "llama-benchy --depth", benchy,
                QStringList{"--base-url", server.url() + "/v1", "--model", "reference", "--book-url", book.url(),
                            "--tokenizer", mlxTestModel(), "--pp", step, "--tg", "32", "--runs", "1", "--no-cache",
                            "--skip-coherence", "--depth"} +
                    depths);
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    const int rounds = std::max(2, QCoreApplication::arguments().value(1, "11").toInt());
    const int top = QCoreApplication::arguments().value(2, "4096").toInt();
    QList<int> tiers;
    for (int tier = std::max(top / 64, limits::minTier); tier <= top; tier *= 2)
        tiers << tier;
    bench::Report report;
    measureInTurns(report, tiers, rounds, QCoreApplication::arguments().value(3));
    timeBesidePeers(report, tiers);
    return report.exitCode();
}
