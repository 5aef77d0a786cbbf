#include "models/views/answers.h"
#include "models/views/warnings.h"
#include "tests/bench/report.h"
#include "tests/support/twin_sessions.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QProcess>
#include <QTemporaryDir>

using namespace twinbench;
using namespace twinbench::test;

namespace {

/// The whole command, from launch to the written file. Infinite if it fails.
double secondsToExport(const QTemporaryDir& folder, const QStringList& sessions, const QString& name)
{
    QElapsedTimer timer;
    timer.start();
    QProcess program;
    program.setWorkingDirectory(folder.path());
    program.start(TWINBENCH_PROGRAM, QStringList{"export", "--appendix", "-o", name} + sessions);
    const bool done = program.waitForFinished(120'000) && program.exitCode() == 0;
    const double seconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
    return done && QFileInfo(folder.filePath(name)).size() > 20'000 ? seconds : qInf();
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    QStringList ids;
    for (int model = 1; model <= 5; ++model) {
        for (const char* quant : {"F16", "Q8_0", "Q6_K", "Q4_K_M", "Q3_K_M", "Q2_K"})
            ids << QString("model-%1b-%2").arg(model).arg(quant);
    }
    Plan plan = planOf(ids, {1024, 4096, 16384, 65536, 131072});
    plan.outputTokens = 129;
    const QTemporaryDir folder;
    for (const char* machine : {"a", "b"}) {
        QFile file(folder.filePath(machine));
        if (!file.open(QIODevice::WriteOnly))
            return 1;
        file.write(twinSession(plan, machine, {.noise = 0.02}).bytes());
    }
    bench::Report report;
    const Session session = twinSession(plan, "a", {.noise = 0.02}).session();
    session.deriveAll();
    QElapsedTimer timer;
    timer.start();
    const qsizetype told = answersOf(session).size() + warningsOf(session).size();
    report.atMost("Answers and warnings for 300 cells",
                  told > 0 ? static_cast<double>(timer.nsecsElapsed()) / 1e6 : qInf(), 5, "ms");
    report.atMost("HTML report on 300 cells", secondsToExport(folder, {"a"}, "one.html"), 3, "s");
    report.atMost("PDF report on 300 cells", secondsToExport(folder, {"a"}, "one.pdf"), 3, "s");
    report.atMost("Markdown report on 300 cells, with its images", secondsToExport(folder, {"a"}, "one.md"), 3, "s");
    report.atMost("HTML report comparing two sessions of 300 cells", secondsToExport(folder, {"a", "b"}, "two.html"), 3,
                  "s");
    return report.exitCode();
}
