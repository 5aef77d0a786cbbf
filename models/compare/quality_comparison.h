#pragma once

#include "models/compare/comparison.h"
#include "models/display/table.h"

namespace twinbench {

/// For each pair of rows, the tiers at which both were scored. Two references are no pair: each has only its own noise.
std::vector<QualityPair> qualityPairsOf(const SessionComparison& comparison, const CompareSide& a,
                                        const CompareSide& b);

/// Which side is closer to the reference. Empty if there is no pair.
QString qualitySentence(const SessionComparison& comparison);

/// For people.
Table qualityComparisonTable(const SessionComparison& comparison);

/// For scripts.
Table qualityPairsTable(const SessionComparison& comparison);

} // namespace twinbench
