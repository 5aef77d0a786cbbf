#pragma once

#include "app/runner/row_runner.h"
#include "app/runner/run_preparation.h"

namespace twinbench {

/// One run, from checking the plan to the last record. It asks `nextStep` what to do, and does it. It lives on a thread
/// with an event loop.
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
    Task<> recordStart();

    Task<> carryOut(step::Open open);
    Task<> carryOut(step::WarmUp) { return m_row->warmUp(); }
    Task<> carryOut(step::FitPrompt fit) { return m_row->fitPrompt(fit.tokens); }
    Task<> carryOut(step::Send send) { return m_row->send(std::move(send.request)); }
    Task<> carryOut(step::Score score) { return m_row->score(std::move(score)); }
    Task<> carryOut(step::LeaveOut leaveOut);
    Task<> carryOut(step::BeginStage begin);
    Task<> carryOut(step::Close);
    Task<> carryOut(step::Finish finish);

    /// Cancels whatever is under way, from the event loop, and then tidies up.
    void conclude(const RunOutcome& outcome);
    Task<> tidyUp(RunOutcome outcome);

    Sweep m_sweep;
    std::optional<SweepWatch> m_watch;
    RunState m_state;
    RunPreparation m_prepared{m_sweep, m_state};
    /// It outlives the task that Stop cancels, so that its server can still be closed.
    std::optional<RowRunner> m_row;
    /// Why the first row that was given up could not go on.
    std::optional<Error> m_firstRowError;
    bool m_begun = false;
    bool m_anyRowOpened = false;
    /// Whether any server has answered a first request.
    bool m_anyRowBegun = false;
    bool m_ranOutOfTime = false;
    bool m_concluded = false;
    Task<> m_task;
};

} // namespace twinbench
