#pragma once

#include "app/servers/dialect.h"
#include "app/storage/model_files.h"
#include "models/plan/launch_command.h"
#include "models/predict/memory_need.h"
#include "models/records/records.h"

namespace twinbench {

/// A row with its program, model and key found: all that can be known without starting or loading anything.
struct RowTarget {
    RowSpec spec;
    ServerSpec server;
    Endpoint endpoint;
    QString apiKey;
    /// For a launched server.
    LaunchCommand command;
    /// Whether the command names the model, so that the server has no other.
    bool launchedWithModel = false;
    ModelInfo model;
    /// Where the model lies on this machine.
    std::optional<ModelFiles> files;
    /// For an attached server.
    QString serverVersion;
    /// Why it cannot make cold starts; empty if it can.
    QString noColdStart;
    /// This machine, whether or not the server is on it.
    MachineIdentity machine;
    /// For a launched server: those of its draft model and vision projector.
    qint64 helperWeightsBytes = 0;
    /// Set if not even the smallest tier fits. Loading such a model can make the whole machine stall.
    std::optional<MemoryBudget> exceededBudget;

    /// Those of a launched server, with the ones that it takes from its environment.
    QStringList allArguments() const;
};

/// A reference model that is missing is written, after a call to `announce`. Without that, a large one is left
/// unwritten, and its row has no files.
Task<Result<RowTarget>> findTarget(TimingThread& thread, Plan plan, RowSpec row, TextMap apiKeys,
                                   MachineIdentity machine, WriteAnnouncer announce);

/// Two files can have the same name and quant in their headers. Their rows then get labels from their ids.
void tellRowsApart(const QList<RowTarget>& targets, Plan& plan);

/// Chooses the row's model on a server that has been met, and adds what its files tell if they are on this machine.
Task<Result<>> chooseModel(Dialect& dialect, const Plan& plan, RowTarget& target);

} // namespace twinbench
