#include "app/cli/run_on.h"

#include "app/cli/command.h"
#include "app/cli/interrupts.h"
#include "app/cli/run_command.h"
#include "app/cli/run_options.h"
#include "app/remote/multi_machine_run.h"
#include "app/remote/preflight.h"
#include "app/remote/remote_paths.h"
#include "app/storage/library_history.h"
#include "models/common/text.h"
#include "models/compare/comparison_tables.h"
#include "models/display/table_formats.h"
#include "models/views/session_text.h"

#include <QDir>
#include <QEventLoop>

#include <csignal>

namespace twinbench {
namespace {

/// Returns whether Ctrl-C stopped the machines.
bool followUntilEnded(MultiMachineRun& machineRun)
{
    bool interrupted = false;
    const Interrupts interrupts([&] {
        interrupted = true;
        machineRun.stop();
    });
    // Logging out or shutting down here is no reason to stop there.
    std::signal(SIGTERM, SIG_DFL);
    QEventLoop loop;
    QTimer report;
    QHash<QString, QString> reported;
    report.callOnTimeout(&loop, [&] {
        for (const RemoteRun* machine : machineRun.machines()) {
            const QString status = machine->statusText();
            if (!machine->outcome() && std::exchange(reported[machine->path()], status) != status)
                printNote(text("%1: %2", machine->host(), status));
        }
    });
    report.start(3000);
    QObject::connect(&machineRun, &MultiMachineRun::warned, &loop, printNote);
    QObject::connect(&machineRun, &MultiMachineRun::ended, &loop, &QEventLoop::quit);
    loop.exec();
    return interrupted;
}

int followAndCompare(const Result<std::unique_ptr<MultiMachineRun>>& started)
{
    if (!started)
        return refuse(started.error());
    MultiMachineRun& machineRun = **started;
    for (const RemoteRun* machine : machineRun.machines())
        printNote(text("%1 → %2", machine->host(), machine->path()));
    printNote(
        "Ctrl-C stops every machine. If this one sleeps or quits they carry on, and “run --resume” fetches the rest.");
    const bool interrupted = followUntilEnded(machineRun);

    QList<const Session*> sessions;
    bool anyStarted = false;
    bool flawed = false;
    for (const RemoteRun* machine : machineRun.machines()) {
        const RunOutcome::Kind kind = machine->outcome()->kind;
        printNote(text("%1: %2", machine->host(), machine->statusText()));
        if (kind != RunOutcome::Kind::Finished && !machine->outcome()->savedIn.isEmpty())
            printNote(text("To go on: twinbench run --resume %1", machine->outcome()->savedIn));
        anyStarted |= kind != RunOutcome::Kind::NotStarted;
        flawed |= kind != RunOutcome::Kind::Finished || isFlawed(machine->session());
        if (!machine->session().runs().isEmpty())
            sessions << &machine->session();
    }
    if (!anyStarted)
        return exitCode::notStarted;
    const int code = interrupted ? exitCode::interrupted : flawed ? exitCode::flawed : exitCode::done;
    // Each machine has a winner of its own.
    if (!sessions.isEmpty() && sessions.first()->plan().tune) {
        for (const Session* session : std::as_const(sessions))
            printResult((sessionText(*session) + '\n').toUtf8());
        return code;
    }
    const QList<CompareSide> sides = sidesOf(sessions);
    const LaunchHistory history = loadLaunchHistory(sessions);
    SessionComparisons comparisons;
    for (const CompareSide& side : sides.mid(1))
        comparisons.push_back(compareSides(sides.first(), side, {.history = &history}));
    if (!comparisons.empty())
        printResult(compareReport(comparisons, sides).toUtf8());
    else if (!sessions.isEmpty())
        printResult(sessionText(*sessions.first()).toUtf8());
    return code;
}

int runOnMachines(const RunRequest& request, const QString& typedHosts)
{
    const auto hosts = parseHosts(typedHosts);
    if (!hosts)
        return refuse(hosts.error());
    if (!request.machineName.isEmpty())
        return refuse({"--on cannot go with --machine.", "Each machine is named as it is in --on."});
    if (const auto free = MultiMachineRun::checkFolder(request.sessionPath, *hosts, request.replace); !free)
        return refuse(free.error());

    QEventLoop loop;
    PreflightResult checked;
    checkMachines(request, *hosts, &loop, [&](PreflightResult answer) {
        checked = std::move(answer);
        loop.quit();
    });
    loop.exec();
    if (!checked.rows.rows.empty())
        printNote(toPlainText(checked.rows));
    for (const QString& warning : std::as_const(checked.warnings))
        printNote("Warning: " + warning);
    for (const QString& obstacle : std::as_const(checked.obstacles))
        refuse({obstacle});
    return checked.obstacles.isEmpty() ? followAndCompare(MultiMachineRun::start(request, *hosts, request.sessionPath))
                                       : exitCode::notStarted;
}

QStringList farSessionsAt(const QString& path)
{
    QStringList paths{path};
    for (const QFileInfo& file : QDir(path).entryInfoList({"*.twinbench"}, QDir::Files, QDir::Name))
        paths << file.filePath();
    paths.removeIf([](const QString& candidate) { return !mirrorOrigin(candidate); });
    return paths;
}

int resumeOnMachines(const QCommandLineParser& parser, const SearchOptions* search, const QStringList& sessions)
{
    QList<MultiMachineRun::Continuation> continuations;
    Result<RunRequest> request = Error();
    QSet<quint64> seeds;
    for (const QString& path : sessions) {
        request = runRequestFrom(parser, search, path);
        if (!request)
            return refuse(request.error());
        const MirrorOrigin origin = mirrorOrigin(path).value_or(MirrorOrigin());
        if (!parser.positionalArguments().isEmpty())
            request->plan = planOnHost(*request->plan, origin.host);
        continuations.append({path, request->plan});
        seeds << origin.seed;
    }
    if (seeds.size() > 1)
        return refuse({"That folder holds the sessions of several runs.", "Name one session."});
    return followAndCompare(MultiMachineRun::resume(continuations, *request));
}

} // namespace

std::optional<int> runOnOtherMachines(const QCommandLineParser& parser, const SearchOptions* search)
{
    if (parser.isSet("on") && parser.isSet("resume"))
        return refuse(
            {"--on cannot go with --resume.", "A session that was fetched from a machine is resumed there by itself."});
    const QStringList sessions = parser.isSet("resume") ? farSessionsAt(parser.value("resume")) : QStringList();
    if (search && search->printsJson && (parser.isSet("on") || !sessions.isEmpty()))
        return refuse({"--format json is for a search on this machine.",
                       "Leave it out, and export each machine's session with --table tuning."});
    if (parser.isSet("on")) {
        const auto request = runRequestFrom(parser, search, {});
        return request ? runOnMachines(*request, parser.values("on").join(',')) : refuse(request.error());
    }
    return sessions.isEmpty() ? std::nullopt : std::optional(resumeOnMachines(parser, search, sessions));
}

} // namespace twinbench
