// How often honest servers get a finding that is meant for misleading ones: honest_bench [SERVER]...
// Each server gets sweeps of three trials until 200 are measured. A finding of a cell counts against all its trials.

#include "models/plan/default_plan.h"
#include "tests/bench/report.h"
#include "tests/real/servers/mlx_test_model.h"
#include "tests/support/real_ollama.h"
#include "tests/support/run_sweep.h"

#include <QCoreApplication>

using namespace twinbench;
using namespace twinbench::test;

namespace {

constexpr int wantedTrials = 200;
constexpr std::array suspicions{FindingCode::OtherModel,      FindingCode::EmptyReply,     FindingCode::Suspended,
                                FindingCode::HiddenReasoning, FindingCode::CountMismatch,  FindingCode::TimerMismatch,
                                FindingCode::CacheMismatch,   FindingCode::Bursts,         FindingCode::LongGap,
                                FindingCode::OneBlock,        FindingCode::TrialsDisagree, FindingCode::FlatTtft};

struct Tally {
    int trials = 0;
    int suspected = 0;
    int speculated = 0;
};

void count(Tally& tally, const CellResult& cell)
{
    for (const RoundResult& round : cell.rounds) {
        Findings findings = round.findings();
        for (const Finding& finding : cell.findings) {
            if (finding.code == FindingCode::TrialsDisagree || finding.code == FindingCode::FlatTtft)
                findings << finding;
        }
        findings.removeIf([](const Finding& finding) { return std::ranges::count(suspicions, finding.code) == 0; });
        ++tally.trials;
        tally.suspected += !findings.isEmpty();
        tally.speculated += round.first().usage.draftAccepted > 0;
        for (const Finding& finding : std::as_const(findings))
            std::printf("       %s: %s\n", qPrintable(nameOf(finding.code)), qPrintable(finding.detail));
    }
}

Tally measure(bench::Report& report, const QString& name, Plan plan)
{
    plan.trials = 3;
    Tally tally;
    while (tally.trials < wantedTrials) {
        const SweepRun sweep(plan);
        const int before = tally.trials;
        for (const CellResult& cell : sweep.session.result("r1").cells)
            count(tally, cell);
        if (!sweep.finished() || tally.trials == before)
            qFatal("%s: %s %s", qPrintable(name), qPrintable(sweep.outcome.error.message()),
                   qPrintable(sweep.warnings));
    }
    const QString what = QString("%1: share of %2 trials with such a finding").arg(name).arg(tally.trials);
    report.atMost(qPrintable(what), 100.0 * tally.suspected / tally.trials, 2, "%");
    return tally;
}

Plan threeTiersOn(const QString& url, const QString& model = {})
{
    Plan plan = planFor(url, {256, 1024, 2048}, model);
    plan.outputTokens = 65;
    return plan;
}

Tally measureLlamaServer(bench::Report& report, const QString& name, const QStringList& arguments)
{
    Plan plan = threeTiersOn({}, referenceFile());
    plan.servers["server"] = launchedLlamaServer();
    // One thread leaves a core for the client, as a GPU does.
    plan.rows[0].setup.args = QStringList{"-t", "1"} + arguments;
    return measure(report, name, plan);
}

void measureOllama(bench::Report& report)
{
    const RealOllama ollama;
    if (const Result<> created = ollama.create("reference", referenceFile()); !created)
        qFatal("%s", qPrintable(created.error().message()));
    Plan plan = threeTiersOn(ollama.server.url(), "reference");
    plan.servers["server"].log = ollama.server.log();
    measure(report, "ollama", plan);
}

void measureMlx(bench::Report& report)
{
    const QTemporaryDir folder;
    const ProgramRun written = writeSmallMlxModel(folder.path());
    if (written.exitCode != 0)
        qFatal("%s", qPrintable(written.err));
    Plan plan = threeTiersOn({}, folder.path());
    plan.servers["server"] = launchedMlxServer();
    measure(report, "mlx-lm", plan);
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    const auto isWanted = [&](const char* name) { return argc == 1 || QCoreApplication::arguments().contains(name); };
    bench::Report report;
    if (isWanted("llama-server"))
        measureLlamaServer(report, "llama-server", {});
    if (isWanted("n-gram")) {
        const Tally tally = measureLlamaServer(report, "n-gram", {"--spec-type", "ngram-mod"});
        report.atLeast("n-gram: trials in which a draft was accepted", tally.speculated, 1, "");
    }
    if (isWanted("ollama"))
        measureOllama(report);
    if (isWanted("mlx-lm"))
        measureMlx(report);
    return report.exitCode();
}
