#include "app/remote/multi_machine_run.h"

#include "app/platform/paths.h"
#include "app/remote/remote_paths.h"
#include "models/common/text.h"

#include <QDir>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace twinbench {
namespace {

void addKeysFromEnvironment(TextMap& keys, const Plan& plan)
{
    // The shell that ssh starts has not read the profile that sets them there.
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        const QString key =
            server->apiKeyEnv.isEmpty() ? QString() : qEnvironmentVariable(qPrintable(server->apiKeyEnv));
        if (!key.isEmpty() && !keys.contains(server.key()))
            keys[server.key()] = key;
    }
}

QString machineNameOf(const QString& host)
{
    return host == localHost ? QString() : host.section("://", -1).section('@', -1);
}

QString pathInFolder(const QString& folder, QString host)
{
    return QDir(folder).filePath(host.replace(QRegularExpression("[/:]+"), "-") + ".twinbench");
}

QString farRunName(const QString& planName, const QString& host)
{
    static const QRegularExpression unsafe("[^a-z0-9]+");
    return text("%1 %2 %3 %4", QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss"), planName.left(48).toLower(),
                host.left(48).toLower(), QString::number(QRandomGenerator::system()->generate(), 16))
        .replace(unsafe, "-");
}

} // namespace

RunRequest sweepOnHost(RunRequest sweep, const QString& host)
{
    sweep.machineName = machineNameOf(host);
    sweep.plan = planOnHost(*sweep.plan, host);
    addKeysFromEnvironment(sweep.apiKeys, *sweep.plan);
    return sweep;
}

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
    auto twins = std::make_unique<MultiMachineRun>();
    for (const QString& host : hosts) {
        auto mirror = Mirror::create(folder.isEmpty() ? newSessionPath(host + ' ' + sweep.plan->name)
                                                      : pathInFolder(folder, host),
                                     {host, farRunName(sweep.plan->name, host), *sweep.seed}, sweep.replace);
        if (!mirror) {
            for (const RemoteRun* machine : twins->machines())
                machine->mirror()->discard();
            return mirror.error();
        }
        twins->add(std::move(*mirror), sweepOnHost(sweep, host));
    }
    return twins;
}

Result<std::unique_ptr<MultiMachineRun>> MultiMachineRun::resume(const QList<Continuation>& sessions,
                                                                 std::optional<RunRequest> sweep)
{
    if (sweep) {
        sweep->resume = true;
        sweep->seed = QRandomGenerator::system()->generate64();
    }
    auto twins = std::make_unique<MultiMachineRun>();
    for (const Continuation& session : sessions) {
        auto mirror = Mirror::open(session.path);
        if (!mirror)
            return mirror.error();
        std::optional<RunRequest> own = sweep;
        if (own) {
            own->plan = session.revised;
            own->machineName = machineNameOf((*mirror)->origin().host);
            addKeysFromEnvironment(own->apiKeys, (*mirror)->session().plan());
        }
        twins->add(std::move(*mirror), own);
    }
    return twins;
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

void MultiMachineRun::add(std::unique_ptr<Mirror> mirror, std::optional<RunRequest> sweep)
{
    auto* machine = m_machines.emplace_back(new RemoteRun(std::move(mirror), sweep, this));
    connect(machine, &RemoteRun::changed, this, &MultiMachineRun::changed);
    connect(machine, &RemoteRun::warned, this,
            [this, machine](const QString& message) { emit warned(text("%1: %2", machine->host(), message)); });
    connect(machine, &RemoteRun::ended, this, [this] {
        if (!isRunning())
            emit ended();
    });
}

} // namespace twinbench
