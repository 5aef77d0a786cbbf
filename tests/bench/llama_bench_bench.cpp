// Twinbench on llama-server beside llama-bench, on the same weights, depths and threads. It sets no target.
// Both use flash attention, which is the server's default and not llama-bench's.

#include "app/process/programs.h"
#include "app/storage/model_files.h"
#include "models/common/text.h"
#include "models/plan/default_plan.h"
#include "tests/support/imported.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QThread>

#include <cstdio>

using namespace twinbench;
using namespace twinbench::test;

namespace {

constexpr int benchTrials = 5;
const QString threads = QString::number(QThread::idealThreadCount());

Session ourSession(const ReferenceModel& model, int tier)
{
    Plan plan = defaultPlan();
    plan.rows = {
        {.key = "r1", .server = llamaServerName, .id = model.id(), .setup = {.args = {"-t", threads, "-fa", "on"}}}};
    plan.contexts = {tier};
    plan.modes = {Mode::Uncached};
    plan.trials = benchTrials;
    const SweepRun sweep(plan);
    if (!sweep.finished())
        qFatal("%s", qPrintable(sweep.outcome.error.message()));
    return sweep.session;
}

CellResult theirCell(const ReferenceModel& model, int tier, const QString& test)
{
    const QString program = QFileInfo(*findProgram(llamaServerName)).path() + "/llama-bench";
    const QString options = text("-o json -fa 1 -t %1 -r %2 ", threads, benchTrials) + test;
    const ProgramRun run = runProgram(program, QStringList{"-m", referenceModelPath(model)} + options.split(' '));
    if (run.exitCode != 0)
        qFatal("%s", qPrintable(run.err));
    return *importedSession(run.out.toUtf8()).cell({"r1", tier});
}

void printLine(const QString& what, const Estimate& ours, double server, const Estimate& theirs)
{
    std::printf("%-32s %10.1f %15.1f %12.1f %7.2f\n", qPrintable(what), ours.median, server, theirs.median,
                ours.median / theirs.median);
    std::fflush(stdout);
}

void compareAt(const ReferenceModel& model, int tier)
{
    const CellResult ours = *ourSession(model, tier).cell({"r1", tier});
    const QString cell = text("%1 at %2, ", model.name(), tier);
    printLine(cell + "prefill", ours.prefillTps.value(), ours.serverPrefillTps.value(),
              theirCell(model, tier, QString("-p %1 -n 0").arg(tier)).prefillTps.value());
    printLine(cell + "decode", ours.decodeTps.value(), ours.serverDecodeTps.value(),
              theirCell(model, tier, QString("-p 0 -n 64 -d %1").arg(tier)).decodeTps.value());
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    std::printf("%-32s %10s %15s %12s %7s\n", "Q4_0, tok/s", "Twinbench", "server's timers", "llama-bench", "ratio");
    compareAt({ReferenceSize::Small, ReferenceQuant::Q4}, 512);
    compareAt({ReferenceSize::Small, ReferenceQuant::Q4}, 2048);
    compareAt({ReferenceSize::Billion, ReferenceQuant::Q4}, 512);
    return 0;
}
