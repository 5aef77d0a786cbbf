#pragma once

#include "models/analysis/finding.h"
#include "models/records/trial.h"

namespace twinbench {

/// A warm-up under this share of the usual rate is a slow one.
constexpr double slowWarmUpShare = 0.5;

/// What the steps before a trial say about it: those that were skipped, and a slow warm-up.
Findings preparationFindings(const TrialRecord& trial);

} // namespace twinbench
