#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// The pooled ratios that a headline always speaks of: those of the first mode that both sides measured.
std::vector<const PooledRatio*> leadingRatios(const SessionComparison& comparison);

/// `same` only if the leading ratios are and nothing differs; `unresolved` too if b is faster here and slower there.
RatioVerdict overallVerdict(const SessionComparison& comparison);

/// "studio-b prefills 3.2× slower at every tier; decode is within 3%."
QString headlineOf(const SessionComparison& comparison);

/// The shortest tier from which on all these cells differ, if there are shorter ones and none of those does.
std::optional<int> differsFromTier(const std::vector<const CellRatio*>& cells);

} // namespace twinbench
