#pragma once

#include "app/runner/row_target.h"
#include "app/runner/sweep.h"
#include "models/schedule/scheduler.h"

namespace twinbench {

/// All that comes before a run's first record: checking the plan, reading its text, finding its servers and models, and
/// opening the file. It starts no server.
class RunPreparation {
public:
    /// It sets the sweep's plan and text, and the state's references and cells that are left out.
    RunPreparation(Sweep& sweep, RunState& state) : m_sweep(sweep), m_state(state) {}

    Task<Result<>> prepare();

    MachineIdentity machine;
    /// The rows that have work left.
    QList<RowTarget> targets;
    QString promptFileHash;

private:
    Result<> takePlan();
    Task<> learnGpuMemoryLimit();
    Result<> readPromptFile();
    Result<> takeTrace(const QString& content);
    Task<Result<>> findTargets();
    bool needsServer(const RowSpec& row, const Session& revised) const;
    Result<> prepareScoring();
    Result<> lockMachine();

    Sweep& m_sweep;
    RunState& m_state;
};

/// Whether anything was sent that the analyst would miss.
bool hasMeasuredTrial(const Session& session);

} // namespace twinbench
