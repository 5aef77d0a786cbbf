#include "tests/bench/report.h"
#include "tests/support/twin_sessions.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QProcess>
#include <QTemporaryDir>

using namespace twinbench;
using namespace twinbench::test;

namespace {

/// The whole command, from launch to the last line of CSV. Infinite if it fails or leaves out a cell.
double secondsToCompare(int models, int trials)
{
    QStringList ids;
    for (int model = 1; model <= models; ++model)
        ids << QString("model-%1b-Q4_K_M").arg(model);
    Plan plan = uncachedPlanOf(ids, {1024, 2048, 4096, 8192, 16384});
    plan.outputTokens = 129;
    const QTemporaryDir folder;
    for (const char* machine : {"a", "b"}) {
        QFile file(folder.filePath(machine));
        if (!file.open(QIODevice::WriteOnly))
            return qInf();
        file.write(twinSession(plan, machine, {.noise = 0.02, .trials = trials}).bytes());
    }
    QElapsedTimer timer;
    timer.start();
    QProcess program;
    program.start(TWINBENCH_PROGRAM, {"compare", folder.filePath("a"), folder.filePath("b"), "--format", "csv"});
    const bool done = program.waitForFinished(120'000) && program.exitCode() == 0;
    const double seconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
    return done && program.readAllStandardOutput().count('\n') == 1 + models * 5 * 3 ? seconds : qInf();
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    bench::Report report;
    report.atMost("compare two sessions of 10,000 trials in 200 cells", secondsToCompare(40, 50), 2, "s");
    report.atMost("compare two sessions of 10,000 trials in 2,500 cells", secondsToCompare(500, 4), 2, "s");
    return report.exitCode();
}
