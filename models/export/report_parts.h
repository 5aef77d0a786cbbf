#pragma once

// The parts of a report, in the order they appear. Each is derived from the sessions alone.

#include "models/export/report.h"

namespace twinbench {

constexpr qsizetype mostChartedModels = 12;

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

/// False if the rows have nothing to draw, or too much for one chart.
bool addFigure(Report& report, const SourceRows& rows, const Figure& figure);

/// Grids of these figures by tier, as many as it takes for each to fit a page's width.
std::vector<FigureGrid> gridsOf(const SourceRows& rows, FigureSlice slice);

/// The rows that have figures, by model, in the order in which the models first appear.
QList<SourceRows> rowsByModel(const SourceRows& rows);

// The short form.

/// What a reader must know before any figure: a machine that failed its check, and the outcome of a comparison.
void addVerdicts(Report& report, const ReportFacts& facts);
void addAnswers(Report& report, const ReportFacts& facts);
void addComparison(Report& report, const ReportFacts& facts);
void addModels(Report& report, const ReportFacts& facts);
void addConditions(Report& report, const ReportFacts& facts);
/// "What this does not prove".
QStringList caveatsOf(const ReportFacts& facts);

// The appendix.

void addAllRatios(Report& report, const ReportFacts& facts);
void addAllFigures(Report& report, const ReportFacts& facts);
void addMachines(Report& report, const ReportFacts& facts);
void addHealth(Report& report, const ReportFacts& facts);
void addMethod(Report& report, const ReportFacts& facts);
void addDroppedTrials(Report& report, const ReportFacts& facts);
void addCellList(Report& report, const ReportFacts& facts);
void addRepetition(Report& report, const ReportFacts& facts);

} // namespace twinbench
