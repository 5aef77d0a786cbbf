// Long runs with faults, and runs that are killed at random moments. Linux only: it reads /proc.

#include "app/platform/platform.h"
#include "app/storage/files.h"
#include "models/plan/plan_json.h"
#include "models/plan/plays.h"
#include "models/plan/tuning_plan.h"
#include "models/tuning/tuning.h"
#include "tests/bench/report.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/toy_model_server.h"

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

/// Returns its exit code.
int soak(const QStringList& arguments, const QString& session, bench::Report& report)
{
    QProcess process;
    process.setStandardErrorFile(QProcess::nullDevice());
    process.start(TWINBENCH_PROGRAM, arguments);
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
    const auto records = static_cast<double>(loadSession(session)->session.lastNumber());
    report.note("Records", records, "");
    report.note("Resident memory near the end", tenth(memory, 9) / (1 << 20), "MiB");
    report.atMost("Growth for each record, which the session keeps",
                  (tenth(memory, 9) - tenth(memory, 2)) / (0.7 * records) / 1024, 8, "KiB");
    report.atMost("Growth in open descriptors", tenth(descriptors, 9) - tenth(descriptors, 2), 1, "");
    return process.exitCode();
}

/// Cells whose trials are not those of the plan, and for a search, launches.
int lostOrDoubled(const Session& session)
{
    const Plan& plan = session.plan();
    int wrong = 0;
    if (holdsSearch(session)) {
        const Tuning tuning = tuningOf(session);
        for (size_t row = 0; row < tuning.rows.size(); ++row) {
            const auto launches = std::ranges::count(tuning.launches, row, &Tuning::Launch::row);
            wrong += tuning.cells[row]->roundsAccepted != launches * plan.trials;
        }
        return wrong + tuning.hasWorkLeft();
    }
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells)
            wrong += (scores(cell.key.mode) ? cell.progress.finished : cell.roundsAccepted) !=
                     plan.trialsInAll(row->spec, cell.key);
    }
    return wrong;
}

void killAtRandom(const QStringList& arguments, const QString& session, int kills, bench::Report& report)
{
    int broken = 0;
    qint64 records = 0;
    int killsOfRuns = 0;
    for (int kill = 0; kill < kills; ++kill) {
        QProcess process;
        process.start(TWINBENCH_PROGRAM, kill == 0 ? arguments : QStringList{"run", "--resume", session, "--no-probe"});
        killsOfRuns += !process.waitForFinished(kill == 0 ? 2000 : QRandomGenerator::global()->bounded(500));
        process.kill();
        process.waitForFinished();
        const auto loaded = loadSession(session);
        broken += !loaded || !loaded->damage.isEmpty() || loaded->session.lastNumber() < records ? 1 : 0;
        records = loaded ? loaded->session.lastNumber() : 0;
    }
    report.atLeast("Kills that met a run under way", killsOfRuns, kills / 2.0, "");
    report.atMost("Those after which the session was not whole", broken, 0, "");
    const int exitCode = runTwinbench({"run", "--resume", session, "--no-probe"}).exitCode;
    report.atMost("Cells with a trial lost or doubled after the last resume",
                  exitCode + lostOrDoubled(loadSession(session)->session), 0, "");
}

/// A plan for each workload beside the grid, by name. Each takes some seconds on these servers.
QList<std::pair<QString, Plan>> otherWorkloads(const ScriptedServer& server, const QList<const ToyModelServer*>& toys)
{
    const Plan grid = planFor(server.url(), {256}, "0");
    Plan passes = grid;
    passes.contexts = {512, 2048};
    passes.modes = {Mode::OnePass};
    passes.trials = 200;
    Plan agents = withWorkload(grid, WorkloadKind::Agent);
    agents.concurrency = {1, 3};
    agents.play = {.turns = 12, .think = 0};
    agents.trials = 120;
    Plan search = withOneCell(withTuneGoal(grid, TuneGoal::Ttft));
    search.trials = 30;
    QStringList values;
    for (int value = 1; value <= limits::maxCombinations; ++value)
        values << QString::number(value);
    search = *withCandidates(search, *candidatesOf({}, {{SettingPlace::Request, {"top_k"}, values}}));
    return {{"one-pass", passes}, {"agent", agents}, {"quality", qualityPlanFor(toys, 64, 4000)}, {"tune", search}};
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
    const ScriptedServer sound(script);
    script.alter = injectFault;
    const ScriptedServer faulty(script);
    std::puts("-- grid, with a fault in one request of 24 while it soaks");
    const QString killed = folder.filePath("killed.twinbench");
    const QString soaked = folder.filePath("soaked.twinbench");
    killAtRandom(soakArguments(sound, killed, 20), killed, 100, report);
    const int exitCode = soak(soakArguments(faulty, soaked, 50), soaked, report);
    report.atMost("Trials short of 10,000, or a bad exit",
                  std::max(0, 10'000 - measuredTrials(loadSession(soaked)->session)) + exitCode, 0, "");

    const ToyModelServer reference({});
    const ToyModelServer quant({"toy-Q4_0", 1});
    const auto argumentsFor = [&](const Plan& plan, const QString& session) {
        std::ignore = writeFile(session + ".json", serializePlan(plan));
        return QStringList{"run", session + ".json", "--no-probe", "-o", session};
    };
    const auto withFaults = otherWorkloads(faulty, {&reference, &quant});
    const auto withoutFaults = otherWorkloads(sound, {&reference, &quant});
    for (qsizetype index = 0; index < withFaults.size(); ++index) {
        const QString name = withFaults[index].first;
        std::puts(qPrintable("-- " + name));
        const QString stem = folder.filePath(name);
        killAtRandom(argumentsFor(withoutFaults[index].second, stem + "-killed"), stem + "-killed", 25, report);
        // Faults may leave a cell without a figure, which is exit code 1.
        report.atMost("Exit code", soak(argumentsFor(withFaults[index].second, stem), stem, report), 1, "");
    }
    return report.exitCode();
}
