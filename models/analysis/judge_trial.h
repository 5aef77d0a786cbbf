#pragma once

#include "models/analysis/cache_evidence.h"

namespace twinbench {

/// Figures and findings of one stream. `usualLoadMs` is what the server reports as loading when it loads nothing.
TrialResult judgeTrial(const LoggedTrial& trial, const CacheEvidence& cache, double usualLoadMs);

/// Whether the stream, taken alone, shows that text arrived before the prefill was over.
bool showsEarlyEvent(const LoggedTrial& trial);

/// Whether a server's words say that it ran out of memory.
bool saysOutOfMemory(const QString& message);
bool saysOverContext(const QString& message);

} // namespace twinbench
