#include "app/remote/multi_machine_run.h"

#include "app/platform/paths.h"
#include "app/remote/host_request.h"
#include "models/common/text.h"

#include <QDir>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace twinbench {
namespace {

QString pathInFolder(const QString& folder, QString host)
{
    return QDir(folder).filePath(host.replace(QRegularExpression("[/:]+"), "-") + ".twinbench");
}

QString remoteRunName(const QString& planName, const QString& host)
{
    static const QRegularExpression unsafe("[^a-z0-9]+");
    return text("%1 %2 %3 %4", QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss"), planName.left(48).toLower(),
                host.left(48).toLower(), QString::number(QRandomGenerator::system()->generate(), 16))
        .replace(unsafe, "-");
}

} // namespace

Result<> MultiMachineRun::checkFolder(const QString& folder, const QStringList& hosts, bool replace)
{
    if (QFileInfo(folder).isFile() || folder.endsWith(".twinbench"))
        return Error{text("%1 is not a folder.", folder), "With --on, -o names a folder for the machines' sessions."};
    for (const QString& host : folder.isEmpty() || replace ? QStringList() : hosts) {
        if (QFile::exists(pathInFolder(folder, host))) {
            return Error{text("%1 already exists.", pathInFolder(folder, host)),
                         "Choose another folder, continue with --resume, or replace it with --force."};
        }
    }
    return {};
}

Result<std::unique_ptr<MultiMachineRun>> MultiMachineRun::start(RunRequest sweep, const QStringList& hosts,
                                                                const QString& folder)
{
    if (!folder.isEmpty() && !QDir().mkpath(folder))
        return Error{text("Cannot make the folder %1.", folder), "Choose a place that can be written to."};
    sweep.seed = QRandomGenerator::system()->generate64();
    // Every mirror is made before any machine starts, so that one that cannot be made leaves nothing running.
    std::vector<MirrorFeeder::Job> jobs;
    for (const QString& host : hosts) {
        const QString path =
            folder.isEmpty() ? newSessionPath(host + ' ' + sweep.plan->name) : pathInFolder(folder, host);
        auto mirror = Mirror::create(path, {host, remoteRunName(sweep.plan->name, host), *sweep.seed}, sweep.replace);
        if (!mirror) {
            for (const MirrorFeeder::Job& job : jobs)
                job.mirror->discard();
            return mirror.error();
        }
        jobs.push_back({host, path, std::move(*mirror), sweepOnHost(sweep, host)});
    }
    return std::make_unique<MultiMachineRun>(std::move(jobs));
}

Result<std::unique_ptr<MultiMachineRun>> MultiMachineRun::resume(const QList<Continuation>& sessions,
                                                                 std::optional<RunRequest> sweep)
{
    if (sweep) {
        sweep->resume = true;
        sweep->seed = QRandomGenerator::system()->generate64();
    }
    std::vector<MirrorFeeder::Job> jobs;
    for (const Continuation& session : sessions) {
        const auto origin = mirrorOrigin(session.path);
        if (!origin)
            return Error{text("%1 was not measured on another machine.", session.path), "Resume it by itself."};
        if (AnnotationQueue::instance().isLockedByOthers(session.path))
            return Error{text("Another Twinbench is writing %1.", session.path), "Let it finish, or stop it first."};
        if (sweep)
            sweep->plan = session.revised;
        jobs.push_back({origin->host, session.path, nullptr,
                        sweep ? std::optional(requestForHost(*sweep, origin->host)) : std::nullopt});
    }
    return std::make_unique<MultiMachineRun>(std::move(jobs));
}

MultiMachineRun::MultiMachineRun(std::vector<MirrorFeeder::Job> jobs)
{
    for (MirrorFeeder::Job& job : jobs)
        add(std::move(job));
}

bool MultiMachineRun::isRunning() const
{
    return std::any_of(m_machines.begin(), m_machines.end(),
                       [](const RemoteRun* machine) { return !machine->outcome(); });
}

void MultiMachineRun::stop()
{
    for (RemoteRun* machine : std::as_const(m_machines))
        machine->stop();
}

void MultiMachineRun::add(MirrorFeeder::Job job)
{
    auto* machine = m_machines.emplace_back(new RemoteRun(std::move(job), this));
    connect(machine, &RemoteRun::changed, this, &MultiMachineRun::changed);
    connect(machine, &RemoteRun::warned, this,
            [this, machine](const QString& message) { emit warned(text("%1: %2", machine->host(), message)); });
    connect(machine, &RemoteRun::ended, this, [this] {
        if (!isRunning())
            emit ended();
    });
}

} // namespace twinbench
