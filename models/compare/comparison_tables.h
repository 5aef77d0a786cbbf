#pragma once

#include "models/compare/comparison.h"
#include "models/compare/factors.h"
#include "models/tables/table.h"

namespace twinbench {

using SessionComparisons = std::vector<SessionComparison>;

/// The public "comparison" table: a line for each cell and metric, whether or not it could be compared.
Table comparisonTable(const SessionComparisons& comparisons);

Table differencesTable(const SessionComparison& comparison);

/// Rows by tiers: b's speed as a multiple of a's, with the verdict.
Table ratioGridTable(const SessionComparison& comparison, Mode mode, CompareMetric metric);

/// A line for each cell that has a ratio, with both figures and the interval.
Table ratioDetailTable(const SessionComparison& comparison, Mode mode, CompareMetric metric);

/// Overall, and by model where there are several.
Table pooledRatioTable(const SessionComparison& comparison);

/// What has no ratio, and why; tiers that share a reason share a line.
Table unpairedTable(const SessionComparison& comparison);

/// What each side has measured.
Table holdingsTable(const QList<CompareSide>& sides);

/// "Prefill, uncached".
QString ratioTitle(Mode mode, CompareMetric metric);

/// "Hint: … Next check: …"
QString hintText(const PatternHint& hint);

/// For a terminal: headline, differences, hint, ratios, and what is left over.
QString comparisonText(const SessionComparison& comparison);

QByteArray comparisonJson(const SessionComparisons& comparisons, const QList<CompareSide>& sides);

} // namespace twinbench
