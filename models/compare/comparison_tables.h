#pragma once

#include "models/compare/comparison.h"
#include "models/compare/factors.h"
#include "models/display/table.h"

namespace twinbench {

constexpr const char* nothingDiffers = "The hardware, server, model and settings match, as far as they were recorded.";

using SessionComparisons = std::vector<SessionComparison>;

/// The public "comparison" table: a line for each cell and metric, whether or not it could be compared.
Table comparisonTable(const SessionComparisons& comparisons);

Table differencesTable(const SessionComparison& comparison);

/// Rows by tiers: b's speed, or its energy, against a's, in words.
struct RatioGrid {
    Table table;
    /// By line and column of the table.
    std::map<std::pair<int, int>, CellRatio> cells;
};

RatioGrid ratioGrid(const SessionComparison& comparison, Mode mode, Metric metric);

/// A line for each cell that has a ratio, with both figures and the interval.
Table ratioDetailTable(const SessionComparison& comparison, Mode mode, Metric metric);

/// A table for speed, and one for each other quantity that was compared. Each has the ratios over all models, and by
/// model where there are several.
std::vector<Table> pooledRatioTables(const SessionComparison& comparison);

/// What has no ratio, and why; tiers that share a reason share a line.
Table unpairedTable(const SessionComparison& comparison);

/// The figures of tiers that one side measured in a pass, and the other with ordinary trials.
Table passBesideTrialsTable(const SessionComparison& comparison);

Table answersTable(const SessionComparisons& comparisons);
/// What each side has measured.
Table holdingsTable(const QList<CompareSide>& sides);

/// "Prefill, new prompt".
QString ratioTitle(Mode mode, Metric metric);

/// Both figures of a cell, its ratio, and the first reason for its verdict.
QString cellSentence(const SessionComparison& comparison, const CellRatio& cell);

/// The first few differences, those that could explain a gap before the others.
QString differencesSentence(const SessionComparison& comparison);

/// "Hint: … Next check: …"
QString hintText(const PatternHint& hint);

/// For a terminal: headline, differences, hint, ratios, and what is left over.
QString comparisonText(const SessionComparison& comparison);

/// The text of each comparison, then the factor tables and the caveat.
QString compareReport(const SessionComparisons& comparisons, const QList<CompareSide>& sides);

QByteArray comparisonJson(const SessionComparisons& comparisons, const QList<CompareSide>& sides);

} // namespace twinbench
