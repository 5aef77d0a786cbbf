#pragma once

#include "models/analysis/finding.h"
#include "models/records/records.h"

namespace twinbench {

/// The KV cache of one stream. `arguments` are the server's, which can ask for a quantised cache.
std::optional<double> kvCacheBytes(const ModelShape& shape, int tokens, const QStringList& arguments = {});

/// What is left of the machine's memory when the system has had its share.
std::optional<double> usableMemoryBytes(const MachineIdentity& machine);

/// A model, as it is served on a machine.
struct MemoryBudget {
    ModelShape shape;
    std::optional<qint64> weightsBytes;
    QStringList arguments;
    MachineIdentity machine;

    /// `too-big`, if weights and KV cache are known and do not fit.
    std::optional<Finding> excess(int tokens, int streams) const;
};

MemoryBudget budgetOf(const ServerRecord& server, const MachineIdentity& machine);

/// The tokens that a stream of the cell leaves in the cache.
int tokensHeld(const CellKey& cell, int outputTokens);

/// The row without the tiers that do not fit and are not to be run anyway. A server that reserves its whole cache
/// when it loads the model must be asked for no more, or it could not measure the others either.
RowSpec withFittingTiers(const Plan& plan, RowSpec row, const MemoryBudget& budget);

} // namespace twinbench
