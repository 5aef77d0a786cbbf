#pragma once

#include "models/analysis/finding.h"
#include "models/records/records.h"

namespace twinbench {

/// The KV cache of one stream. `arguments` are the server's, which can ask for a quantised cache.
std::optional<double> kvCacheBytes(const ModelShape& shape, int tokens, const QStringList& arguments = {});

/// The machine's memory, less a reserve for the operating system: a tenth, but at most 8 GB.
std::optional<double> usableMemoryBytes(const MachineIdentity& machine);

/// What is needed to decide whether a model and its KV cache fit in a machine's memory.
struct MemoryBudget {
    ModelShape shape;
    std::optional<qint64> weightsBytes;
    QStringList arguments;
    MachineIdentity machine;

    /// A `too-big` finding if the weights and the KV cache do not fit. None if they fit, or if a size is unknown.
    std::optional<Finding> excess(int tokens, int streams) const;
};

MemoryBudget budgetOf(const ServerRecord& server, const MachineIdentity& machine);

/// The tokens that a stream of the cell leaves in the cache.
int tokensHeld(const CellKey& cell, int outputTokens);

/// The row without the tiers that do not fit in memory, except those marked to run anyway. Some servers reserve their
/// whole KV cache at launch, so launching for a tier that is too big would fail the smaller tiers too.
RowSpec withFittingTiers(const Plan& plan, RowSpec row, const MemoryBudget& budget);

} // namespace twinbench
