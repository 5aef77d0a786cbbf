#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Sentences on a cell's plays for the evidence panel: its limits, gaps and losses. Empty for any other cell.
QStringList playFacts(const CellResult& cell, const Plan& plan);

/// The same for what one turn of that round took from the cache.
QStringList turnFacts(const RoundResult& round, const TrialResult& trial);

} // namespace twinbench
