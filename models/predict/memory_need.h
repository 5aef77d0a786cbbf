#pragma once

#include "models/analysis/finding.h"
#include "models/records/records.h"

namespace twinbench {

/// The KV cache of one stream. `arguments` are the server's, which can ask for a quantised cache.
std::optional<double> kvCacheBytes(const ModelShape& shape, int tokens, const QStringList& arguments = {});

/// The machine's memory, less a reserve for the operating system: a tenth, but at most 8 GB.
std::optional<double> usableMemoryBytes(const MachineIdentity& machine);

/// What is needed to decide whether a model, its KV cache and its buffers fit in a machine's memory.
struct MemoryBudget {
    ModelShape shape;
    std::optional<qint64> weightsBytes;
    /// With those that the server takes from its environment.
    QStringList arguments;
    MachineIdentity machine;
    /// Of a draft model and a vision projector.
    qint64 helperWeightsBytes = 0;
    /// llama.cpp's further needs are known: buffers to compute in, and checkpoints of sliding-window caches.
    bool isLlamaCpp = false;
    LoggedMemory logged;
    /// The logged cache is divided among these.
    int slotCount = 1;

    /// The KV cache of one stream: the architecture's, brought to the size that the server logged. None if the
    /// architecture is not understood, since one size does not tell how the cache grows.
    std::optional<double> cacheBytes(int tokens) const;

    /// A `too-big` finding if the machine's memory, or what Metal gives the GPU of it, does not hold it all. None if it
    /// fits, or if a size is unknown.
    std::optional<Finding> excess(int tokens, int streams) const;
};

/// `environment` is what the plan sets for the row's server.
MemoryBudget budgetOf(const ServerRecord& server, const MachineIdentity& machine, const TextMap& environment = {});

/// What the plan sets for the row's server.
TextMap environmentOf(const Plan& plan, const RowSpec& row);

/// False unless both limits are known.
bool hasMoreGpuMemory(const MachineIdentity& now, const MachineIdentity& before);

/// Names Metal's limit and the command that raises it. Empty if the limit is not known.
QString gpuLimitAdvice(const MachineIdentity& machine, double neededBytes = 0);

/// The tokens that a stream of the cell leaves in the cache.
int tokensHeld(const CellKey& cell, int outputTokens);

/// The row without the tiers that do not fit in memory, except those marked to run anyway. Some servers reserve their
/// whole KV cache at launch, so launching for a tier that is too big would fail the smaller tiers too.
RowSpec withFittingTiers(const Plan& plan, RowSpec row, const MemoryBudget& budget);

} // namespace twinbench
