#pragma once

#include "app/desktop/workbench/desk.h"
#include "app/desktop/workbench/page_host.h"
#include "app/runner/run_request.h"

#include <QElapsedTimer>

namespace twinbench {

class CatalogueController;
class SweepJob;

/// Runs this window's one sweep, while the analyst may look at any session.
class RunController : public QObject {
    Q_OBJECT

public:
    RunController(Desk desk, const CatalogueController& catalogue);

    /// Runs the draft, resumes the session, or runs its plan again: whatever the Run button says.
    void run();
    void resume();
    void addCheck(PageHost::RunCheck check) { m_checks << std::move(check); }
    void addResumeTaker(PageHost::ResumeTaker taker) { m_resumeTakers << std::move(taker); }

    bool isRunning() const { return m_job != nullptr; }
    /// Empty while no sweep runs.
    QString path() const { return isRunning() ? m_request.sessionPath : QString(); }
    void showRunning();
    void annotate(const AnnotationRecord& annotation);
    /// Asks first if a sweep is running, and closes the window once that has stopped.
    bool mayClose();

signals:
    /// The running session's file exists, or has another name or note.
    void libraryTouched();
    void ended(const QString& path);

private:
    void approveLaunches(std::function<void()> proceed);
    void passChecks(qsizetype next, const std::function<void()>& proceed);
    void start();
    void take(const Record& record);
    void finish(const RunOutcome& outcome);
    bool isShown() const { return m_desk.document.path() == m_request.sessionPath; }

    Desk m_desk;
    const CatalogueController& m_catalogue;
    QList<PageHost::RunCheck> m_checks;
    QList<PageHost::ResumeTaker> m_resumeTakers;
    SweepJob* m_job = nullptr;
    RunRequest m_request;
    Session m_live;
    Progress m_progress;
    QElapsedTimer m_clock;
    bool m_closeWhenStopped = false;
};

} // namespace twinbench
