#pragma once

#include "app/runner/run_request.h"
#include "models/records/progress.h"

#include <QObject>
#include <QThread>

#include <functional>

namespace twinbench {

class Runner;

/// Runs one sweep on threads of its own. Signals arrive on the thread that made it; only values cross.
class SweepJob : public QObject {
    Q_OBJECT

public:
    explicit SweepJob(RunRequest request, QObject* parent = nullptr);
    /// Stops the sweep if it still runs, and with it any server that it launched.
    ~SweepJob() override;

    /// Connect first. `finished` follows exactly once.
    void start();
    /// Takes effect after the running trial.
    void setPaused(bool paused);
    /// Skips the step that `Progress::skippable` numbered, if it is still under way.
    void skip(int step);
    void checkAgain();
    /// Drops the running trial.
    void stop();

signals:
    /// Each record once it is on disk. A resume sends only the new ones.
    void recorded(const twinbench::Record& record);
    /// At each step before the first trial, when a row begins, and otherwise at most once in `RunRequest::progressMs`.
    void progressed(const twinbench::Progress& progress);
    /// Something to tell the analyst now, such as a row whose server did not start.
    void warned(const QString& message);
    /// It has paused because the machine is unwell. Answer with `setPaused(false)`, `checkAgain` or `stop`.
    void asked(const QString& why);
    /// The file is unlocked by now, and launched servers are gone.
    void finished(const twinbench::RunOutcome& outcome);

private:
    void tell(std::function<void(Runner&)> message);

    RunRequest m_request;
    QThread m_thread;
    /// These two belong to that thread.
    QObject m_mailbox;
    Runner* m_runner = nullptr;
};

} // namespace twinbench
