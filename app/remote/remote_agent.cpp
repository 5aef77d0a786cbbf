#include "app/remote/remote_agent.h"

#include "app/async/run_to_completion.h"
#include "app/host/machine.h"
#include "app/platform/paths.h"
#include "app/remote/protocol.h"
#include "app/remote/remote_paths.h"
#include "app/runner/sweep_job.h"
#include "app/storage/files.h"
#include "app/storage/machine_lock.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDir>
#include <QTimer>

#include <fcntl.h>
#include <unistd.h>

namespace twinbench {
namespace {

constexpr int agentPollMs = 200;

QString remoteRunsFolder()
{
    return cacheFolder() + "/remote";
}

/// The files through which a sweep's process and any number of connections find each other.
struct RunFiles {
    explicit RunFiles(const RemoteRequest& request)
        : folder(remoteRunsFolder() + '/' + request.run),
          session((request.inLibrary ? libraryFolder() : folder) + '/' + request.run + ".twinbench")
    {
    }

    QString folder;
    QString session;
    /// Held for as long as the sweep's process lives.
    QString lock = folder + "/lock";
    QString status = folder + "/status.json";
    QString stop = folder + "/stop";
    QString output = folder + "/output.txt";
};

Result<> answerResolve(const RemoteRequest& request, const ReplySink& send)
{
    const Plan plan = planAtHome(*request.sweep.plan, request.home);
    const QString holders = machineHolders();
    Resolution resolution{thisMachine().name, TWINBENCH_VERSION, {}, {}, !holders.isEmpty(), holders};
    if (!plan.promptFile.isEmpty()) {
        const auto prompts = readFile(plan.absolutePath(plan.promptFile), limits::maxPromptFileBytes);
        if (!prompts)
            return Error{prompts.error().cause, "Copy the prompt file there, or give its path there in paths_on."};
        resolution.promptFileHash = QCryptographicHash::hash(*prompts, QCryptographicHash::Sha256).toHex();
    }
    resolution.rows = runToCompletion<QList<ResolvedRow>>(
        [&](QObject* context, auto done) { resolveRows(plan, request.sweep.apiKeys, context, done); });
    send(serializeReply(resolution));
    return {};
}

/// The request goes down a pipe, so that its keys reach neither the disk nor the process list.
Result<> spawnSweep(const RunFiles& run, const QFile& lock, const QByteArray& line)
{
    // Never destroyed, since that would end the process.
    auto* process = new QProcess;
    process->setStandardOutputFile(run.output);
    process->setProcessChannelMode(QProcess::MergedChannels);
    process->setChildProcessModifier([held = lock.handle()] {
        ::setsid();
        ::fcntl(held, F_SETFD, 0);
    });
    process->start(QCoreApplication::applicationFilePath(), {"remote", "--sweep", QString::number(lock.handle())});
    if (!process->waitForStarted())
        return Error{text("It cannot start its sweep: %1.", process->errorString()), "Run “twinbench doctor” there."};
    process->write(line);
    while (process->bytesToWrite() > 0 && process->waitForBytesWritten()) {
    }
    return {};
}

Result<> startUnlessStarted(const RemoteRequest& request, const QByteArray& line)
{
    const RunFiles run(request);
    QDir().mkpath(run.folder);
    QFile lock(run.lock);
    if (!lock.open(QIODevice::ReadWrite))
        return Error{text("Cannot write %1: %2.", run.lock, lock.errorString()), "Check that folder on that machine."};
    // Each start and resume has a seed of its own, and the lock file keeps the last one. The same seed means the same
    // request, sent again after a lost connection.
    const QByteArray seed = QByteArray::number(*request.sweep.seed);
    if (!lockForWriting(lock)) {
        if (request.sweep.resume && request.sweep.plan && lock.readAll() != seed)
            return Error{"It is still measuring this session.", "Let it finish, or stop it first."};
        return {};
    }
    if (lock.readAll() == seed)
        return {};
    if (request.sweep.resume && !request.sweep.plan) {
        const auto loaded = loadSession(run.session);
        if (loaded && loaded->session.end() && loaded->session.end()->reason == RunEnd::Finished)
            return {};
    }
    QFile::remove(run.stop);
    QFile::remove(run.status);
    lock.resize(0);
    lock.write(seed);
    lock.flush();
    return spawnSweep(run, lock, line);
}

RemoteStatus storedStatus(const RunFiles& run)
{
    const auto bytes = readFile(run.status, maxRecordBytes);
    const auto reply = bytes ? parseReply(*bytes) : std::nullopt;
    return reply && std::holds_alternative<RemoteStatus>(*reply) ? std::get<RemoteStatus>(*reply) : RemoteStatus();
}

/// For a sweep that did not store its outcome, because it was killed or had nothing to do.
RunOutcome outcomeFromSession(const RunFiles& run)
{
    const auto loaded = loadSession(run.session);
    if (!loaded)
        return {QFile::exists(run.stop) ? RunOutcome::Kind::Stopped : RunOutcome::Kind::NotStarted, loaded.error()};
    if (const auto end = loaded->session.end())
        return {end->reason == RunEnd::Stopped ? RunOutcome::Kind::Stopped : RunOutcome::Kind::Finished};
    return {RunOutcome::Kind::Broken,
            {"Twinbench was ended there mid-sweep, or the machine restarted.", "Resume the session to go on."}};
}

Result<> followSweep(const RemoteRequest& request, const ReplySink& send)
{
    const RunFiles run(request);
    SessionFollower follower(run.session);
    qint64 lastSent = request.after;
    QByteArray lastStatus;
    for (bool connected = true; connected; QThread::msleep(agentPollMs)) {
        // Checked before reading: if the sweep had already ended, this read gets its last records.
        const bool running = isBeingWritten(run.lock);
        RemoteStatus status = storedStatus(run);
        const auto sendIfNew = [&](Record record) {
            if (record.number <= lastSent || follower.reader().isStandIn(record.number))
                return;
            lastSent = record.number;
            connected = connected && send(serializeReply(std::move(record)));
        };
        auto change = follower.read(sendIfNew);
        if (change && *change == SessionFollower::Change::Replaced)
            change = follower.read(sendIfNew);
        // A running sweep may not have made its file yet, or be about to write a deleted one again.
        if (!change && !running && QFile::exists(run.session))
            return change.error();
        if (running)
            status.outcome.reset();
        else if (!status.outcome)
            status.outcome = outcomeFromSession(run);
        if (const QByteArray line = serializeReply(status); std::exchange(lastStatus, line) != line)
            connected = connected && send(line);
        if (!running)
            break;
    }
    return {};
}

Result<> answerRequest(const QByteArray& line, const ReplySink& send)
{
    const auto request = parseRequest(line);
    if (!request)
        return request.error();
    if (request->kind == RemoteRequest::Kind::Resolve)
        return answerResolve(*request, send);
    Result<> done;
    if (request->kind == RemoteRequest::Kind::Start)
        done = startUnlessStarted(*request, line);
    if (const RunFiles run(*request); request->kind == RemoteRequest::Kind::Stop && QDir().mkpath(run.folder))
        done = writeFile(run.stop, {});
    return done ? followSweep(*request, send) : done;
}

} // namespace

bool serveRemoteRequest(const QByteArray& line, const ReplySink& send)
{
    const auto answered = answerRequest(line, send);
    if (!answered)
        send(serializeReply(answered.error()));
    return static_cast<bool>(answered);
}

bool sweepForRemoteRequest(const QByteArray& line, int lockDescriptor)
{
    // A server that it launches must not inherit the lock, or the sweep would seem to run for as long as the server.
    ::fcntl(lockDescriptor, F_SETFD, FD_CLOEXEC);
    const auto request = parseRequest(line);
    if (!request)
        return false;
    const RunFiles run(*request);
    RunRequest sweep = request->sweep;
    sweep.sessionPath = run.session;
    sweep.startedFrom = request->inLibrary ? "over ssh" : "as the local part of a multi-machine run";
    if (sweep.plan)
        sweep.plan = planAtHome(*sweep.plan, request->home);

    SweepJob job(sweep);
    RemoteStatus status;
    // A status that cannot be written costs only the progress line: the session tells how the run ended.
    const auto store = [&] { static_cast<void>(writeFile(run.status, serializeReply(status))); };
    QObject::connect(&job, &SweepJob::progressed, &job, [&](const Progress& progress) {
        const Progress before = std::exchange(status.progress, progress);
        if (before.roundsDone != progress.roundsDone || before.activity != progress.activity)
            store();
    });
    QObject::connect(&job, &SweepJob::warned, &job, [&](const QString& warning) {
        status.warnings << warning;
        store();
    });
    QObject::connect(&job, &SweepJob::finished, &job, [&](const RunOutcome& outcome) {
        status.outcome = outcome;
        store();
        QCoreApplication::quit();
    });
    QTimer watch;
    watch.callOnTimeout(&job, [&] {
        if (QFile::exists(run.stop)) {
            watch.stop();
            job.stop();
        }
    });
    watch.start(agentPollMs);
    QTimer::singleShot(0, &job, &SweepJob::start);
    QCoreApplication::exec();
    return true;
}

} // namespace twinbench
