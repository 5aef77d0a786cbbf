#pragma once

#include "models/editor/sweep_document.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QAbstractButton;
class QLabel;
class QProgressBar;

namespace twinbench {

/// Run; or while this window's sweep runs, its progress with Pause, Stop and Skip, whichever session is shown.
class RunBar : public QWidget {
    Q_OBJECT

public:
    explicit RunBar(SweepDocument& document);

    /// More about the steps before the first trial. It needs the width of the window, which must give it a place.
    QLabel* detailLine() const { return m_detail; }
    /// Absent: no sweep is running.
    void setProgress(const std::optional<Progress>& progress);
    /// The running sweep's name, which is said while another session is shown.
    void setSweepName(const QString& name) { m_sweepName = name; }
    /// Shown in place of the progress, until the next sweep.
    void setOutcome(const QString& outcome);

signals:
    void runRequested();
    void pauseRequested(bool paused);
    void stopRequested();
    void skipRequested(int step);

private:
    void refreshRun();
    void showPause();
    void showProgress();

    SweepDocument& m_document;
    QAction* m_run;
    QAction* m_pause;
    QAction* m_stop;
    QAction* m_skip;
    QAbstractButton* m_runButton;
    QAbstractButton* m_pauseButton;
    QAbstractButton* m_stopButton;
    QAbstractButton* m_skipButton;
    QLabel* m_status;
    QLabel* m_detail;
    QProgressBar* m_bar;
    Progress m_progress;
    QString m_sweepName;
    /// A step reports nothing while it lasts, so its seconds are counted here.
    QElapsedTimer m_sinceProgress;
    QTimer m_ticker;
    bool m_running = false;
    bool m_pausing = false;
    bool m_paused = false;
};

} // namespace twinbench
