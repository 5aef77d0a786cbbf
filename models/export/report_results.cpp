#include "models/common/text.h"
#include "models/compare/settlement.h"
#include "models/export/export_charts.h"
#include "models/export/report_parts.h"
#include "models/plan/spelling.h"
#include "models/views/metric_columns.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace twinbench {
namespace {

constexpr qsizetype mostCurvesInChart = 7;
constexpr qsizetype mostChartGroups = 12;
constexpr qsizetype mostTiersInGrid = 10;

/// Splits the rows into groups so small that no two in a chart share a colour. A model's rows stay together where they
/// fit, and counterparts are neighbours.
QList<SourceRows> chartGroups(const SourceRows& rows)
{
    QHash<QString, qsizetype> places;
    QList<QList<SourceRows>> models;
    const auto placeOf = [&](const QString& key, auto& list) {
        if (!places.contains(key)) {
            places[key] = list.size();
            list.emplace_back();
        }
        return places[key];
    };
    for (const SourceRow& row : rows) {
        if (std::none_of(row.result->cells.begin(), row.result->cells.end(), hasFigures))
            continue;
        const QString model = modelSpellingKey(row.result->label.model);
        QList<SourceRows>& quants = models[placeOf(model, models)];
        quants[placeOf(model + '\n' + quantSpellingKey(row.result->label.quant), quants)] << row;
    }
    QList<SourceRows> groups;
    const auto makeRoom = [&](qsizetype count) {
        if (groups.isEmpty() || (!groups.last().isEmpty() && groups.last().size() + count > mostCurvesInChart))
            groups.emplace_back();
    };
    for (const QList<SourceRows>& quants : std::as_const(models)) {
        makeRoom(std::accumulate(quants.begin(), quants.end(), qsizetype{0},
                                 [](qsizetype sum, const SourceRows& alike) { return sum + alike.size(); }));
        for (const SourceRows& alike : quants) {
            makeRoom(alike.size());
            for (const SourceRow& row : alike) {
                makeRoom(1);
                groups.last() << row;
            }
        }
    }
    return groups;
}

void addCharts(Report& report, const QList<SourceRows>& groups,
               const std::function<ChartSpec(const SourceRows&)>& chartOf)
{
    for (qsizetype index = 0; index < std::min(groups.size(), mostChartGroups); ++index) {
        ChartSpec chart = chartOf(groups[index]);
        if (groups.size() > 1) {
            chart.title += text(" (%1 of %2)", index + 1, groups.size());
            QList<int> colours;
            for (ChartSeries& series : chart.series) {
                if (!colours.contains(series.colour))
                    colours << series.colour;
                series.colour = static_cast<int>(colours.indexOf(series.colour));
            }
        }
        report.add(std::move(chart));
    }
}

/// Empty where the figure is no chart of curves: the grids show those figures.
ChartSpec reportCurves(const SourceRows& rows, const Figure& figure)
{
    const auto picture = pictureOf(rows, figure);
    return picture && std::holds_alternative<ChartSpec>(*picture) ? std::get<ChartSpec>(*picture) : ChartSpec();
}

/// The speeds that a mode is measured for.
QList<Metric> mainFigures(Mode mode, int streams)
{
    const ModeInfo& info = modeInfo(mode);
    if (info.startsCold)
        return {Metric::Ttft, Metric::Load};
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

void addGrids(Report& report, const SourceRows& rows, FigureSlice slice, const QList<int>& tiers)
{
    for (qsizetype start = 0; start < tiers.size(); start += mostTiersInGrid) {
        slice.tiers = tiers.mid(start, mostTiersInGrid);
        auto grid = figureGrid(rows, {.chart = ChartKind::Grid, .slice = slice});
        const auto isHeated = [](const auto& line) {
            return std::any_of(line.begin(), line.end(), [](auto heat) { return heat.has_value(); });
        };
        if (grid && std::any_of(grid->heat.begin(), grid->heat.end(), isHeated))
            report.blocks.emplace_back(std::move(*grid));
    }
}

void addMode(Report& report, const SourceRows& rows, const QList<SourceRows>& groups, Mode mode,
             const std::map<int, std::set<int>>& tiersByStreams)
{
    const bool imported =
        std::any_of(rows.begin(), rows.end(), [](const SourceRow& row) { return row.session->isImported(); });
    // Nothing proves what state another tool measured in, so the heading of imported figures does not describe it.
    report.add(ReportText::Kind::Subheading, QString(modeInfo(mode).title).section(':', 0, imported ? 0 : -1));
    const int fewestStreams = tiersByStreams.begin()->first;
    for (const auto& entry : tiersByStreams) {
        for (const Metric figure : reportedFigures(rows, mode, entry.first)) {
            const FigureSlice slice{{{figure}}, {}, mode, entry.first};
            if (entry.first == fewestStreams)
                addCharts(report, groups,
                          [&](const SourceRows& group) { return reportCurves(group, {.slice = slice}); });
            addGrids(report, rows, slice, {entry.second.begin(), entry.second.end()});
        }
    }
    if (modeInfo(mode).isBaseline() && tiersByStreams.size() > 1) {
        const FigureSlice slice{{{Metric::Aggregate}}, {*tiersByStreams.rbegin()->second.begin()}, mode};
        addCharts(report, groups, [&](const SourceRows& group) {
            return reportCurves(group, {.slice = slice, .across = Across::Concurrency});
        });
    }
    if (const auto kind = modeRatioKindOf(mode))
        addCharts(report, groups,
                  [&](const SourceRows& group) { return reportCurves(group, {*fromName<ChartKind>(nameOf(*kind))}); });
}

Value intervalValue(Metric figure, const std::optional<Estimate>& estimate)
{
    if (!estimate || !estimate->interval)
        return {};
    const auto bound = [&](double value) { return isDuration(figure) ? durationText(value) : significant(value); };
    return text("%1 to %2", bound(estimate->interval->low), bound(estimate->interval->high));
}

} // namespace

void addComparison(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    for (size_t index = 0; index < facts.comparisons.size(); ++index) {
        const SessionComparison& comparison = facts.comparisons[index];
        report.add(Kind::Heading, facts.comparisons.size() == 1
                                      ? "Comparison"
                                      : text("%1 against %2", comparison.nameB, comparison.nameA));
        if (comparison.differences.isEmpty() && comparison.hasRatios())
            report.add(Kind::Paragraph, "Nothing on record differs: machines, servers, weights and settings match.");
        report.add(differencesTable(comparison));
        for (Table& pooled : pooledRatioTables(comparison))
            report.add(std::move(pooled));
        const QList<SourceRows> groups =
            comparison.ofRows ? QList<SourceRows>() : chartGroups(facts.rowsOf(*facts.source.sessions[index + 1]));
        for (const PooledRatio& pool : comparison.pooled) {
            // A replay is measured for its TTFT. Its other figures repeat those of the baseline.
            const bool isReplay = modeRatioKindOf(pool.mode) == ModeRatioKind::CacheSaving;
            if (!pool.model.isEmpty() || (isReplay && pool.metric != Metric::Ttft))
                continue;
            if (pool.mode == comparison.pooled.front().mode)
                addCharts(report, groups, [&](const SourceRows& group) {
                    return ratiosOf(facts.source, facts.comparisons, group, pool.mode, pool.metric);
                });
            report.add(withoutEmptyColumns(ratioDetailTable(comparison, pool.mode, pool.metric)));
        }
        report.add(unpairedTable(comparison));
        report.add(Kind::Paragraph, settlementOf(comparison).sentence());
    }
}

void addResults(Report& report, const ReportFacts& facts)
{
    std::map<Mode, std::map<int, std::set<int>>> held;
    std::set<Mode> withFigures;
    for (const SourceRow& row : facts.rows) {
        for (const CellResult& cell : row.result->cells) {
            held[cell.key.mode][cell.key.concurrency].insert(cell.key.context);
            if (hasFigures(cell))
                withFigures.insert(cell.key.mode);
        }
    }
    if (withFigures.empty())
        return;
    report.add(ReportText::Kind::Heading, "Results");
    const QList<SourceRows> groups = chartGroups(facts.rows);
    if (groups.size() > mostChartGroups)
        report.add(ReportText::Kind::Paragraph,
                   text("The charts show the first %1 of %2 groups of rows. The grids show every row.", mostChartGroups,
                        groups.size()));
    for (const Mode mode : withFigures)
        addMode(report, facts.rows, groups, mode, held[mode]);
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
    QStringList figures{"Tier", "Trials"};
    for (const Metric metric : metrics)
        figures << columnHeading(metric) << metricName(metric) + ", 95%";
    std::map<std::pair<Mode, int>, Table> tables;
    for (const SourceRow& row : facts.rows) {
        for (const CellResult& cell : row.result->cells) {
            if (!hasFigures(cell))
                continue;
            std::vector<Value> line{row.title(), tierText(cell.key.context),
                                    cell.rounds.empty() ? Value() : cell.roundsAccepted};
            for (const Metric figure : metrics) {
                const auto estimate = figureOf(cell, figure);
                line.push_back(medianForReading(figure, estimate));
                line.push_back(intervalValue(figure, estimate));
            }
            line.emplace_back(codesOf(marksOf(cell)).join(", "));
            tables[{cell.key.mode, cell.key.concurrency}].rows.push_back(std::move(line));
        }
    }
    if (!tables.empty())
        report.add(ReportText::Kind::Heading, "Every cell, with its interval");
    for (auto& [key, table] : tables) {
        report.add(withoutEmptyColumns(
            {nameOf(key.first) + (key.second > 1 ? ", " + counted(key.second, "stream") : QString()),
             QStringList{"Row"} + figures + QStringList{"Marks"}, std::move(table.rows), figures}));
    }
}

} // namespace twinbench
