#pragma once

#include "app/desktop/workbench/window_context.h"
#include "app/runner/run_request.h"

#include <QElapsedTimer>

#include <functional>

namespace twinbench {

class CatalogueController;
class SweepJob;

/// Runs this window's one sweep, while the analyst may look at any session.
class RunController : public QObject {
    Q_OBJECT

public:
    RunController(WindowContext context, const CatalogueController& catalogue);

    /// Why the plan in the grid cannot run now, if it cannot.
    Result<> checkRunnable() const;
    /// The plan in the grid, if it differs from that of the open session.
    std::optional<Plan> revisedPlan() const;
    /// Shows the launch commands of a plan from a file, unless the analyst has approved them before.
    void askToApproveLaunches(std::function<void()> proceed);
    /// Runs the draft or resumes the open session, without any question.
    void start();

    bool isRunning() const { return m_job != nullptr; }
    /// Empty while no sweep runs.
    QString path() const { return isRunning() ? m_request.sessionPath : QString(); }
    void showRunning();
    /// Asks first if a sweep is running, and closes the window once that has stopped.
    bool mayClose();

signals:
    /// The analyst wants the plan in the grid measured. `Workbench` checks that it may be, and calls `start`.
    void runRequested();
    /// The sidebar's list is out of date: the running session's file was created, renamed or given a note.
    void libraryTouched();
    /// The session's file now holds this run.
    void began(const QString& path, const twinbench::Plan& plan);
    /// It reached the end of its plan. `ended` has been emitted before.
    void finished(const QString& path);
    void ended(const QString& path);

private:
    void requestRun();
    /// Names the sweep while another session is shown, which the words would otherwise seem to describe.
    QString aboutTheSweep(const QString& words) const;
    void take(const Record& record);
    void finish(const RunOutcome& outcome);
    bool isShown() const { return m_context.document.path() == m_request.sessionPath; }

    WindowContext m_context;
    const CatalogueController& m_catalogue;
    SweepJob* m_job = nullptr;
    RunRequest m_request;
    QString m_name;
    Session m_live;
    Progress m_progress;
    QElapsedTimer m_clock;
    bool m_closeWhenStopped = false;
};

} // namespace twinbench
