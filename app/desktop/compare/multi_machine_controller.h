#pragma once

#include "app/remote/multi_machine_run.h"

namespace twinbench {

class MachinesStrip;
class PageHost;
class RunOnDialog;

/// "Run on…": the dialog, the multi-machine run that it starts, and the strip that shows its progress.
class MultiMachineController : public QObject {
    Q_OBJECT

public:
    MultiMachineController(PageHost& host, MachinesStrip* strip);

    void askAndRun();
    /// Goes on measuring these sessions on the machines that they came from.
    void resume(const QList<MultiMachineRun::Continuation>& sessions);
    /// An error that names whatever is measuring on this machine, in this window or in another process.
    Result<> checkLocalIsIdle() const;

signals:
    /// A run has begun to write these sessions. `asked` is false if the window reconnected by itself to a run that was
    /// started before it opened.
    void following(const QStringList& paths, bool asked);

private:
    /// Of a session that is open or was part of the latest run. Only those are resumed without a revised plan.
    Plan storedPlanOf(const QString& path) const;
    RunRequest requestFor(std::optional<Plan> plan) const;
    void checkHosts(RunOnDialog* dialog) const;
    Result<> checkMayRunOn(const QStringList& hosts) const;
    void adopt(Result<std::unique_ptr<MultiMachineRun>> run, bool asked);
    void reconnectOpenRuns();
    void showState();
    QStringList paths() const;

    PageHost& m_host;
    MachinesStrip* m_strip;
    std::unique_ptr<MultiMachineRun> m_run;
    QStringList m_warnings;
    QTimer m_repaint;
};

} // namespace twinbench
