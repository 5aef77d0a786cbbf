#pragma once

#include "models/analysis/cache_evidence.h"

namespace twinbench {

/// Trials of one launch that lie so far apart that their median stands for none of them. The cell must be pooled.
std::optional<Finding> disagreementIn(const CellResult& cell);

/// Marks the cells whose new prompts took hardly longer than much shorter ones, and lifts marks that no longer hold.
void markFlatWaits(RowResult& row, Mode mode, const CacheEvidence& cache);

} // namespace twinbench
