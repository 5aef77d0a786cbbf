#pragma once

#include "app/runner/row_sweep.h"

namespace twinbench {

/// One run from its checks to its last record. It lives on a thread with an event loop, and never blocks it for long.
class Runner : public QObject {
    Q_OBJECT

public:
    explicit Runner(RunRequest request);

    Sweep& sweep() { return m_sweep; }
    void start();
    void stop() { conclude({RunOutcome::Kind::Stopped}); }

signals:
    void finished(const twinbench::RunOutcome& outcome);

private:
    Task<> run();
    Task<Result<>> prepare();
    Result<> takePlan();
    Result<> readPromptFile();
    Task<> recordStart();
    Task<> sweepRows(TrialRange trials);
    /// Cancels whatever is under way, from the event loop, and then tidies up.
    void conclude(const RunOutcome& outcome);
    Task<> tidyUp(RunOutcome outcome);

    Sweep m_sweep;
    std::optional<SweepWatch> m_watch;
    QList<RowTarget> m_targets;
    QString m_promptFileHash;
    QString m_replacedFile;
    /// Held here, since it must outlive the task that a stop cancels.
    std::optional<RowServer> m_server;
    QList<Error> m_rowErrors;
    bool m_begun = false;
    bool m_anyRowBegun = false;
    bool m_concluded = false;
    Task<> m_task;
};

} // namespace twinbench
