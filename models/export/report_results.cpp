#include "models/common/text.h"
#include "models/compare/quality_comparison.h"
#include "models/compare/settlement.h"
#include "models/export/export_charts.h"
#include "models/export/report_parts.h"
#include "models/plan/spelling.h"
#include "models/session/mode_ratios.h"
#include "models/views/figure_text.h"
#include "models/views/metric_columns.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// The speeds that a mode is measured for.
QList<Metric> mainFigures(Mode mode, int streams)
{
    const ModeInfo& info = modeInfo(mode);
    if (info.startsCold)
        return {Metric::Ttft, Metric::Load};
    if (info.scores)
        return {};
    if (info.plays)
        return mode == Mode::Agent ? QList{Metric::Ttft, Metric::Decode} : QList<Metric>();
    if (!info.hasPrefillRate())
        return {Metric::Ttft};
    return streams > 1 ? QList{Metric::Aggregate, Metric::Decode, Metric::Ttft}
                       : QList{Metric::Decode, Metric::Prefill, Metric::Ttft};
}

/// The main figures, and then each extra metric that a cell of this mode and number of streams has.
QList<Metric> reportedFigures(const SourceRows& rows, Mode mode, int streams)
{
    QList<Metric> figures = mainFigures(mode, streams);
    for (const Metric metric : extraMetrics(resultsOf(rows))) {
        const auto hasIt = [&](const CellResult& cell) {
            return cell.key.mode == mode && cell.key.concurrency == streams && hasFigure(cell, metric);
        };
        if (std::any_of(rows.begin(), rows.end(), [&](const SourceRow& row) {
                return std::any_of(row.result->cells.begin(), row.result->cells.end(), hasIt);
            }))
            figures << metric;
    }
    return figures;
}

void addMode(Report& report, const SourceRows& rows, Mode mode, const std::set<int>& streamCounts)
{
    report.add(ReportText::Kind::Subheading, capitalized(modePlural(mode)));
    for (const int streams : streamCounts) {
        for (const Metric figure : reportedFigures(rows, mode, streams)) {
            const FigureSlice slice{{{figure}}, {}, mode, streams};
            if (streams == *streamCounts.begin())
                addFigure(report, rows, {.slice = slice});
            for (FigureGrid& grid : gridsOf(rows, slice))
                report.add(std::move(grid));
        }
    }
    if (modeInfo(mode).isBaseline() && streamCounts.size() > 1)
        addFigure(report, rows, {.slice = {{{Metric::Aggregate}}, {}, mode}, .across = Across::Concurrency});
    if (const auto kind = modeRatioKindOf(mode))
        addFigure(report, rows,
                  {.chart = kind == ModeRatioKind::CacheSaving ? ChartKind::CacheSaving : ChartKind::ColdStartPenalty});
}

QString comparisonHeading(const ReportFacts& facts, const SessionComparison& comparison, const QString& ofTheOnlyOne)
{
    return facts.comparisons.size() == 1 ? ofTheOnlyOne
                                         : text("%1: %2 against %3", ofTheOnlyOne, comparison.nameB, comparison.nameA);
}

} // namespace

void addComparison(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    for (const SessionComparison& comparison : facts.comparisons) {
        report.add(Kind::Heading, comparisonHeading(facts, comparison, "Comparison"));
        if (comparison.differences.isEmpty() && comparison.hasRatios())
            report.add(Kind::Paragraph, "Nothing on record differs: machines, servers, weights and settings match.");
        report.add(differencesTable(comparison));
        for (Table& pooled : pooledRatioTables(comparison))
            report.add(std::move(pooled));
        report.add(qualityComparisonTable(comparison));
        report.add(passBesideTrialsTable(comparison));
        report.add(unpairedTable(comparison));
        report.add(Kind::Paragraph, settlementOf(comparison).sentence());
    }
}

void addAllRatios(Report& report, const ReportFacts& facts)
{
    for (size_t index = 0; index < facts.comparisons.size(); ++index) {
        const SessionComparison& comparison = facts.comparisons[index];
        if (!comparison.hasRatios())
            continue;
        report.add(ReportText::Kind::Heading, comparisonHeading(facts, comparison, "Appendix: every ratio"));
        const QList<SourceRows> models =
            comparison.ofRows ? QList<SourceRows>() : rowsByModel(facts.rowsOf(*facts.source.sessions[index + 1]));
        for (const PooledRatio& pool : comparison.pooled) {
            // A replay is measured for its TTFT. Its other figures repeat those of the baseline.
            const bool isReplay = modeRatioKindOf(pool.mode) == ModeRatioKind::CacheSaving;
            if (!pool.model.isEmpty() || (isReplay && pool.metric != Metric::Ttft))
                continue;
            const bool isCharted = pool.mode == comparison.pooled.front().mode;
            for (const SourceRows& rows : models.mid(0, isCharted ? mostChartedModels : 0)) {
                ChartSpec chart = ratiosOf(facts.source, facts.comparisons, rows, pool.mode, pool.metric);
                chart.subtitle = oneLine(rows.first().result->modelName(), 120);
                report.add(std::move(chart));
            }
            report.add(withoutEmptyColumns(ratioDetailTable(comparison, pool.mode, pool.metric)));
        }
    }
}

void addAllFigures(Report& report, const ReportFacts& facts)
{
    std::map<Mode, std::set<int>> streamCounts;
    for (const SourceRow& row : facts.rows) {
        for (const CellResult& cell : row.result->cells) {
            if (hasFigures(cell))
                streamCounts[cell.key.mode].insert(cell.key.concurrency);
        }
    }
    if (streamCounts.empty())
        return;
    report.add(ReportText::Kind::Heading, "Appendix: every figure");
    for (const auto& [mode, counts] : streamCounts)
        addMode(report, facts.rows, mode, counts);
    for (const CompareSide& side : facts.sides) {
        for (const FactorStudy& study : factorStudies(*side.session)) {
            Table table = factorTable(study);
            table.title = facts.about(side, table.title);
            if (study.metric == Metric::Decode)
                report.add(std::move(table));
        }
    }
}

void addCellList(Report& report, const ReportFacts& facts)
{
    const QList<Metric> metrics =
        QList{Metric::Ttft, Metric::Prefill, Metric::Decode} + extraMetrics(resultsOf(facts.rows));
    QStringList figures{"Context", "Trials"};
    for (const Metric metric : metrics)
        figures << columnHeading(metric) << "95%";
    std::map<std::pair<Mode, int>, Table> tables;
    QList<FindingCode> warnings;
    for (const SourceRow& row : facts.rows) {
        for (const CellResult& cell : row.result->cells) {
            if (!hasFigures(cell))
                continue;
            std::vector<Value> line{row.title(), tierText(cell.key.context),
                                    cell.rounds.empty() ? Value() : cell.roundsAccepted};
            for (const Metric figure : metrics) {
                line.push_back(hasFigure(cell, figure) ? Value(figureText(cell, figure)) : Value());
                line.emplace_back(intervalText(cell, figure));
            }
            QStringList numbers;
            for (const Finding& mark : marksOf(cell)) {
                if (mark.code == FindingCode::CacheUnproven && cell.origin == Origin::Imported)
                    continue;
                if (!warnings.contains(mark.code))
                    warnings << mark.code;
                numbers << grouped(warnings.indexOf(mark.code) + 1);
            }
            line.emplace_back(numbers.join(", "));
            tables[{cell.key.mode, cell.key.concurrency}].rows.push_back(std::move(line));
        }
    }
    if (!tables.empty())
        report.add(ReportText::Kind::Heading, "Appendix: every cell, with its interval");
    QStringList legend;
    for (const FindingCode code : std::as_const(warnings))
        legend << text("Note %1: %2.", legend.size() + 1, headingOf(code));
    report.add(ReportText::Kind::Aside, legend);
    for (auto& [key, table] : tables) {
        report.add(
            withoutEmptyColumns({capitalized(modePlural(key.first)) +
                                     (key.second > 1 ? ", " + counted(key.second, streamNoun(key.first)) : QString()),
                                 QStringList{"Row"} + figures + QStringList{"Note"}, std::move(table.rows), figures}));
    }
}

} // namespace twinbench
