#pragma once

#include "models/editor/sweep_document.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace twinbench {

/// Run, Pause and Stop, with the progress of this window's sweep, whichever session is shown.
class RunBar : public QWidget {
    Q_OBJECT

public:
    explicit RunBar(SweepDocument& document);

    /// Absent: no sweep is running.
    void setProgress(const std::optional<Progress>& progress);
    /// Shown in place of the progress, until the next sweep.
    void setOutcome(const QString& outcome);

signals:
    void runRequested();
    void pauseRequested(bool paused);
    void stopRequested();

private:
    void refreshRun();
    void showPause();

    SweepDocument& m_document;
    QAction* m_run;
    QAction* m_pause;
    QAction* m_stop;
    QLabel* m_status;
    QProgressBar* m_bar;
    bool m_running = false;
    bool m_pausing = false;
    bool m_paused = false;
};

} // namespace twinbench
