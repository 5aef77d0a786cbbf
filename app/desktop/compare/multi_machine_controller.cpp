#include "app/desktop/compare/multi_machine_controller.h"

#include "app/desktop/workbench/page_host.h"
#include "app/remote/preflight.h"
#include "app/remote/remote_paths.h"
#include "app/settings/settings.h"
#include "app/storage/machine_lock.h"
#include "models/plan/plan_check.h"
#include "ui/compare/machines_strip.h"
#include "ui/compare/run_on_dialog.h"

#include <QApplication>

namespace twinbench {

MultiMachineController::MultiMachineController(PageHost& host, MachinesStrip* strip)
    : QObject(strip), m_host(host), m_strip(strip)
{
    m_repaint.setSingleShot(true);
    m_repaint.setInterval(100);
    m_repaint.callOnTimeout(this, &MultiMachineController::showState);
    connect(strip, &MachinesStrip::stopRequested, this, [this] { m_run->stop(); });
    connect(strip, &MachinesStrip::resumeRequested, this, [this] {
        QList<MultiMachineRun::Continuation> sessions;
        for (const QString& path : paths())
            sessions.append({path});
        resume(sessions);
    });
    connect(&host, &PageHost::libraryChanged, this, &MultiMachineController::reconnectOpenRuns,
            Qt::SingleShotConnection);
}

void MultiMachineController::askAndRun()
{
    if (const auto allowed = checkMayRunOn({}); !allowed)
        return m_host.showError(allowed.error());
    const Plan plan = m_host.currentPlan();
    if (const auto checked = checkPlan(plan); !checked)
        return m_host.showError({"The plan in the grid cannot run yet.", checked.error().message()});
    auto* dialog = new RunOnDialog(plan, m_host.settings().get(setting::runOnHosts), m_host.window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &RunOnDialog::checkRequested, this, [this, dialog] { checkHosts(dialog); });
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        m_host.settings().set(setting::runOnHosts, dialog->hosts());
        const QStringList hosts = *parseHosts(dialog->hosts());
        // Something else may have begun to measure since the dialog's check.
        if (const auto allowed = checkMayRunOn(hosts); !allowed)
            return m_host.showError(allowed.error());
        adopt(MultiMachineRun::start(requestFor(dialog->plan()), hosts, {}), true);
    });
    dialog->open();
}

void MultiMachineController::resume(const QList<MultiMachineRun::Continuation>& sessions)
{
    RunRequest request = requestFor(std::nullopt);
    QStringList hosts;
    for (const MultiMachineRun::Continuation& session : sessions) {
        hosts << mirrorOrigin(session.path).value_or(MirrorOrigin()).host;
        if (hosts.last() == localHost)
            request.apiKeys = m_host.apiKeysFor(session.revised.value_or(storedPlanOf(session.path)));
    }
    if (const auto allowed = checkMayRunOn(hosts); !allowed)
        return m_host.showError(allowed.error());
    adopt(MultiMachineRun::resume(sessions, request), true);
}

Plan MultiMachineController::storedPlanOf(const QString& path) const
{
    for (const RemoteRun* machine : m_run ? m_run->machines() : QList<RemoteRun*>()) {
        if (machine->path() == path)
            return machine->session().plan();
    }
    return path == m_host.openSessionPath() ? m_host.currentPlan() : Plan();
}

RunRequest MultiMachineController::requestFor(std::optional<Plan> plan) const
{
    const TextMap apiKeys = plan ? m_host.apiKeysFor(planOnHost(*plan, localHost)) : TextMap();
    return {.plan = std::move(plan),
            .probe = m_host.settings().get(setting::probeBeforeSweep),
            .watchHost = true,
            .startedFrom = "in the window",
            .needsIdleMachine = true,
            .apiKeys = apiKeys};
}

void MultiMachineController::checkHosts(RunOnDialog* dialog) const
{
    const auto hosts = parseHosts(dialog->hosts());
    if (const Result<> allowed = hosts ? checkMayRunOn(*hosts) : hosts.error(); !allowed)
        return dialog->showCheck({.obstacles = {allowed.error().message()}});
    auto* check = new QObject(dialog);
    connect(dialog, &RunOnDialog::checkDropped, check, [check] { delete check; });
    checkMachines(requestFor(dialog->plan()), *hosts, check,
                  [dialog](const PreflightResult& checked) { dialog->showCheck(checked); });
}

Result<> MultiMachineController::checkMayRunOn(const QStringList& hosts) const
{
    if (m_run && m_run->isRunning())
        return Error{"A run on other machines is under way.", "Let it finish, or stop it under Compare."};
    return hosts.contains(localHost) ? checkLocalIsIdle() : Result<>();
}

Result<> MultiMachineController::checkLocalIsIdle() const
{
    // A sweep takes the machine's lock only once its thread or process is up, so this window's own are asked directly.
    for (const RemoteRun* machine : m_run ? m_run->machines() : QList<RemoteRun*>()) {
        if (machine->host() == localHost && !machine->outcome())
            return Error{"This machine is already measuring: this window's run on “local”.",
                         "Let it finish, or stop it under Compare."};
    }
    if (m_host.isSweepRunning())
        return Error{"This machine is already measuring: this window's sweep.", "Let it finish, or stop it first."};
    return checkMachineIdle();
}

void MultiMachineController::adopt(Result<std::unique_ptr<MultiMachineRun>> run, bool asked)
{
    if (!run) {
        if (asked)
            m_host.showError(run.error());
        return;
    }
    m_run = std::move(*run);
    m_warnings.clear();
    const auto repaint = [this] {
        if (!m_repaint.isActive())
            m_repaint.start();
    };
    connect(m_run.get(), &MultiMachineRun::changed, this, repaint);
    connect(m_run.get(), &MultiMachineRun::warned, this, [this, repaint](const QString& message) {
        m_warnings << message;
        repaint();
    });
    connect(m_run.get(), &MultiMachineRun::ended, this, [this] {
        m_host.refreshLibrary();
        QApplication::alert(m_host.window());
    });
    for (const RemoteRun* machine : m_run->machines())
        connect(machine, &RemoteRun::began, this, [this] { m_host.refreshLibrary(); });
    showState();
    emit following(paths(), asked);
}

void MultiMachineController::reconnectOpenRuns()
{
    QList<MultiMachineRun::Continuation> sessions;
    std::optional<quint64> newestSeed;
    for (const SessionEntry& entry : m_host.librarySessions()) {
        const auto origin = entry.finished ? std::nullopt : mirrorOrigin(entry.path);
        if (origin && origin->open && origin->seed == newestSeed.value_or(origin->seed)) {
            newestSeed = origin->seed;
            sessions.append({entry.path});
        }
    }
    if (!m_run && !sessions.isEmpty())
        adopt(MultiMachineRun::resume(sessions, std::nullopt), false);
}

void MultiMachineController::showState()
{
    MachineRunState state{.warnings = m_warnings, .running = m_run->isRunning()};
    for (const RemoteRun* machine : m_run->machines()) {
        state.machines.append({machine->host(), machine->statusText(), machine->progress()});
        state.resumable |= machine->outcome() && machine->outcome()->kind != RunOutcome::Kind::Finished &&
                           QFile::exists(machine->path());
    }
    m_strip->setState(state);
}

QStringList MultiMachineController::paths() const
{
    QStringList all;
    for (const RemoteRun* machine : m_run->machines()) {
        if (QFile::exists(machine->path()))
            all << machine->path();
    }
    return all;
}

} // namespace twinbench
