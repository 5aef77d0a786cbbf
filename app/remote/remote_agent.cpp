#include "app/remote/remote_agent.h"

#include "app/async/run_to_completion.h"
#include "app/host/machine.h"
#include "app/platform/paths.h"
#include "app/remote/protocol.h"
#include "app/remote/remote_paths.h"
#include "app/runner/sweep_job.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDir>
#include <QTimer>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace twinbench {
namespace {

constexpr int farPollMs = 200;

QString farRunsFolder()
{
    return cacheFolder() + "/remote";
}

/// The files through which a sweep's process and any number of connections find each other.
struct FarRun {
    explicit FarRun(const RemoteRequest& request)
        : folder(farRunsFolder() + '/' + request.run),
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

bool isAnySweepRunning()
{
    const QStringList runs = QDir(farRunsFolder()).entryList(QDir::Dirs | QDir::NoDotAndDotDot);
    return std::any_of(runs.begin(), runs.end(),
                       [](const QString& run) { return isBeingWritten(farRunsFolder() + '/' + run + "/lock"); });
}

Result<> answerResolve(const RemoteRequest& request, const ReplySink& send)
{
    const Plan plan = planAtHome(*request.sweep.plan, request.home);
    Resolution resolution{thisMachine().name, TWINBENCH_VERSION, {}, {}, isAnySweepRunning()};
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
Result<> spawnSweep(const FarRun& run, const QFile& lock, const QByteArray& line)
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
    const FarRun run(request);
    QDir().mkpath(run.folder);
    QFile lock(run.lock);
    if (!lock.open(QIODevice::ReadWrite))
        return Error{text("Cannot write %1: %2.", run.lock, lock.errorString()), "Check that folder on that machine."};
    // A follower holds the lock for an instant when it looks for the sweep.
    for (int attempt = 1; ::flock(lock.handle(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
        if (attempt < 20)
            QThread::msleep(5);
        else if (request.sweep.resume && request.sweep.plan &&
                 lock.readAll() != QByteArray::number(*request.sweep.seed))
            return Error{"It is still measuring this session.", "Let it finish, or stop it first."};
        else
            return {};
    }
    // Each start and resume has a seed of its own, which tells a request that is sent again.
    const QByteArray seed = QByteArray::number(*request.sweep.seed);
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

RemoteStatus storedStatus(const FarRun& run)
{
    const auto bytes = readFile(run.status, maxRecordBytes);
    const auto reply = bytes ? parseReply(*bytes) : std::nullopt;
    return reply && std::holds_alternative<RemoteStatus>(*reply) ? std::get<RemoteStatus>(*reply) : RemoteStatus();
}

/// For a sweep that left no word of how it ended.
RunOutcome outcomeOnRecord(const FarRun& run)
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
    const FarRun run(request);
    QFile file(run.session);
    SessionReader reader;
    QByteArray lastStatus;
    for (bool heard = true; heard; QThread::msleep(farPollMs)) {
        // Asked first: once the sweep is gone, what is read next is all there is.
        const bool running = isBeingWritten(run.lock);
        RemoteStatus status = storedStatus(run);
        if (!file.isOpen() && file.exists() && !file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
            return Error{text("Cannot read %1: %2.", run.session, file.errorString()), "Check its permissions."};
        for (QByteArray bytes; heard && file.isOpen() && !(bytes = file.read(1 << 20)).isEmpty();) {
            const auto fed = reader.feed(bytes, [&](Record record) {
                if (record.number > request.after)
                    heard = heard && send(serializeReply(std::move(record)));
            });
            if (!fed)
                return aboutFile(run.session, fed.error());
        }
        if (running)
            status.outcome.reset();
        else if (!status.outcome)
            status.outcome = outcomeOnRecord(run);
        if (const QByteArray line = serializeReply(status); std::exchange(lastStatus, line) != line)
            heard = heard && send(line);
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
    if (const FarRun run(*request); request->kind == RemoteRequest::Kind::Stop && QDir().mkpath(run.folder))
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
    // The servers that it launches must not keep the run looking alive.
    ::fcntl(lockDescriptor, F_SETFD, FD_CLOEXEC);
    const auto request = parseRequest(line);
    if (!request)
        return false;
    const FarRun run(*request);
    RunRequest sweep = request->sweep;
    sweep.sessionPath = run.session;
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
    watch.start(farPollMs);
    QTimer::singleShot(0, &job, &SweepJob::start);
    QCoreApplication::exec();
    return true;
}

} // namespace twinbench
