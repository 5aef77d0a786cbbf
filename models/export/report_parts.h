#pragma once

// The parts of a report, in the order they appear. Each is derived from the sessions alone.

#include "models/export/report.h"

namespace twinbench {

/// What every part is made from.
struct ReportFacts {
    const ExportSource& source;
    QList<CompareSide> sides;
    SourceRows rows;
    /// Empty for one session.
    SessionComparisons comparisons;

    SourceRows rowsOf(const Session& session) const;
    /// The sentence, after the session's name where there are several.
    QString about(const CompareSide& side, const QString& sentence) const;
};

/// Without the columns that hold nothing.
Table withoutEmptyColumns(Table table);

QStringList headlineFindings(const ReportFacts& facts);
void addComparison(Report& report, const ReportFacts& facts);
void addResults(Report& report, const ReportFacts& facts);
void addMachines(Report& report, const ReportFacts& facts);
void addHealth(Report& report, const ReportFacts& facts);
void addMethod(Report& report, const ReportFacts& facts);
void addDroppedTrials(Report& report, const ReportFacts& facts);
void addCellList(Report& report, const ReportFacts& facts);
void addRepetition(Report& report, const ReportFacts& facts);

/// "What this does not prove".
QStringList caveatsOf(const ReportFacts& facts);

} // namespace twinbench
