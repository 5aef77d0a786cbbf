#pragma once

#include "models/analysis/cache_evidence.h"

namespace twinbench {

/// Figures and findings of one stream. `usualLoadMs` is what the server reports as loading when it loads nothing.
TrialResult judgeTrial(const LoggedTrial& trial, const CacheEvidence& cache, double usualLoadMs);

/// Whether the stream, taken alone, shows that text arrived before the prefill was over.
bool showsEarlyEvent(const LoggedTrial& trial);

} // namespace twinbench
