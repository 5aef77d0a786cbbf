// Long runs with faults, and runs that are killed at random moments. Linux only: it reads /proc.

#include "app/platform/platform.h"
#include "tests/bench/report.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"

#include <QCoreApplication>
#include <QDir>
#include <QRandomGenerator>

#include <algorithm>

using namespace twinbench;
using namespace twinbench::test;

namespace {

void injectFault(const Completion& completion, Reply& reply)
{
    switch (completion.index < 20 ? 0 : completion.index % 97) {
    case 1:
        reply = Reply::plain("oops", 500);
        break;
    case 20:
        reply.pieces.removeLast();
        break;
    case 40:
        reply = {.finish = Reply::Finish::HangUp, .sendsHead = false};
        break;
    case 60:
        reply.pieces[0].bytes = "data: {broken\n\n";
        break;
    default:
        break;
    }
}

QStringList soakArguments(const ScriptedServer& server, const QString& session, int trials)
{
    QStringList arguments{"run",
                          "--url",
                          server.url(),
                          "--contexts",
                          "32,48,64,96,128",
                          "--output-tokens",
                          "4",
                          "--trials",
                          QString::number(trials),
                          "--no-probe",
                          "-o",
                          session};
    for (int row = 0; row < 20; ++row)
        arguments << "--model" << QString::number(row);
    return arguments;
}

int measuredTrials(const Session& session)
{
    int count = 0;
    for (const RowSpec& row : session.rows()) {
        for (const CellResult& cell : session.result(row.key).cells)
            count += static_cast<int>(cell.rounds.size());
    }
    return count;
}

void soak(const ScriptedServer& server, const QString& session, bench::Report& report)
{
    QProcess process;
    process.setStandardErrorFile(QProcess::nullDevice());
    process.start(TWINBENCH_PROGRAM, soakArguments(server, session, 50));
    std::vector<double> memory;
    std::vector<double> descriptors;
    while (!process.waitForFinished(200) && process.state() != QProcess::NotRunning) {
        memory.push_back(static_cast<double>(platform::memoryOfProcessTree(process.processId()).value_or(0)));
        descriptors.push_back(static_cast<double>(
            QDir(QString("/proc/%1/fd").arg(process.processId())).entryList(QDir::AllEntries | QDir::System).size()));
    }
    // The median of the second tenth of the run, or of the ninth.
    const auto tenth = [](const std::vector<double>& samples, int which) {
        return median({samples.begin() + std::ssize(samples) * (which - 1) / 10,
                       samples.begin() + std::ssize(samples) * which / 10})
            .value_or(NAN);
    };
    const int trials = measuredTrials(loadSession(session)->session);
    report.note("Trials, one in 24 with a fault", trials, "");
    report.atMost("Trials short of 10,000, or a bad exit", std::max(0, 10'000 - trials) + process.exitCode(), 0, "");
    report.note("Resident memory near the end", tenth(memory, 9) / (1 << 20), "MiB");
    report.atMost("Growth for each trial, which the session keeps",
                  (tenth(memory, 9) - tenth(memory, 2)) / (0.7 * trials) / 1024, 8, "KiB");
    report.atMost("Growth in open descriptors", tenth(descriptors, 9) - tenth(descriptors, 2), 1, "");
}

void killAtRandom(const ScriptedServer& server, const QString& session, bench::Report& report)
{
    int broken = 0;
    qint64 records = 0;
    for (int kill = 0; kill < 100; ++kill) {
        QProcess process;
        process.start(TWINBENCH_PROGRAM, kill == 0 ? soakArguments(server, session, 20)
                                                   : QStringList{"run", "--resume", session, "--no-probe"});
        process.waitForFinished(kill == 0 ? 2000 : QRandomGenerator::global()->bounded(500));
        process.kill();
        process.waitForFinished();
        const auto loaded = loadSession(session);
        broken += !loaded || !loaded->damage.isEmpty() || loaded->session.lastNumber() < records ? 1 : 0;
        records = loaded ? loaded->session.lastNumber() : 0;
    }
    report.atMost("Of 100 kills, those after which the session was not whole", broken, 0, "");
    const int exitCode = runTwinbench({"run", "--resume", session, "--no-probe"}).exitCode;
    const Session whole = loadSession(session)->session;
    int wrongCells = exitCode;
    for (const RowSpec& row : whole.rows()) {
        for (const CellResult& cell : whole.result(row.key).cells)
            wrongCells += cell.roundsAccepted != 20 ? 1 : 0;
    }
    report.note("Runs that the kills made of it", static_cast<double>(whole.runs().size()), "");
    report.atMost("Cells with a trial lost or doubled after the last resume", wrongCells, 0, "");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QTemporaryDir folder;
    Script script{.models = {}, .firstTokenMs = 0.2, .decodeTps = 20'000};
    for (int row = 0; row < 20; ++row)
        script.models << QString::number(row);
    bench::Report report;
    killAtRandom(ScriptedServer(script), folder.filePath("killed.twinbench"), report);
    script.alter = injectFault;
    soak(ScriptedServer(script), folder.filePath("soak.twinbench"), report);
    return report.exitCode();
}
