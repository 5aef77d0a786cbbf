#pragma once

#include "models/analysis/finding.h"
#include "models/records/row_log.h"

namespace twinbench {

/// How two accounts of a server's engine and weights differ, as a sentence. A fact that only one of them has is no
/// difference, since a server tells less of a model that is not loaded.
std::optional<QString> identityChange(const TextMap& before, const TextMap& now);

/// Why `now` does not hold the weights that the row began with, as a sentence. None if it does.
std::optional<QString> weightsChange(const ServerRecord& before, const ServerRecord& now);

/// A finding if the trial lies between the last reading that confirmed its server's identity and one that did not.
std::optional<Finding> identityFinding(const LoggedTrial& trial, const RowLog& log);

} // namespace twinbench
