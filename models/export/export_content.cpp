#include "models/export/export_content.h"

#include "models/common/text.h"
#include "models/export/export_charts.h"
#include "models/figures/figure_words.h"
#include "models/views/play_tables.h"
#include "models/views/quality_tables.h"
#include "models/views/session_tables.h"
#include "models/views/tuning_tables.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

Error needsTwoSessions()
{
    return {"A comparison needs two sessions or more.", "Name a second one; the first is the baseline."};
}

Result<ChartSpec> ratioChartOf(const ExportSource& source, const SourceRows& rows, const ExportRequest& request)
{
    const Metric metric = request.figure.slice.figure();
    if (source.sessions.size() < 2)
        return needsTwoSessions();
    if (!comparedMetrics().contains(metric)) {
        QStringList options;
        for (const Metric compared : comparedMetrics())
            options << metricInfo(compared).option;
        const QString last = options.takeLast();
        return Error{text("%1 is not compared.", metricName(metric)),
                     text("Choose from %1 and %2.", options.join(", "), last)};
    }
    return ratiosOf(source, source.comparisons(request.margin), rows, *withDefaults(request.figure.slice, rows).mode,
                    metric);
}

Result<ExportContent> pictureContent(const ExportSource& source, const SourceRows& rows, const ExportRequest& request)
{
    const Figure& figure = request.figure;
    if (figure.chart != ChartKind::Ratio) {
        auto picture = pictureOf(rows, figure);
        return picture ? Result<ExportContent>(std::move(*picture)) : picture.error();
    }
    auto spec = ratioChartOf(source, rows, request);
    if (!spec)
        return spec.error();
    if (spec->isEmpty())
        return Error{text("There is nothing to draw. %1", spec->emptyHint), "Choose another metric or mode."};
    const QString footer = figure.footer == Footer::None
                               ? QString()
                               : spec->caption.section('\n', 0, figure.footer == Footer::Short ? 0 : -1);
    FigureWords{figure.title.value_or(spec->title), figure.subtitle.value_or(spec->subtitle), footer,
                figure.credit.value_or(QString())}
        .writeInto(*spec);
    return ExportContent(Picture(*spec));
}

Table rowTable(TableKind kind, const Session& session, const QString& row)
{
    if (const auto ratio = fromName<ModeRatioKind>(nameOf(kind)))
        return modeRatioTable(session, *ratio, row);
    return kind == TableKind::Trials          ? trialsTable(session, row)
           : kind == TableKind::Curve         ? curveTable(session, row)
           : kind == TableKind::Turns         ? turnsTable(session, row)
           : kind == TableKind::Agents        ? agentsTable(session, row)
           : kind == TableKind::CacheAudit    ? cacheAuditTable(session, row)
           : kind == TableKind::Quality       ? qualityTable(session, row)
           : kind == TableKind::QualityByText ? qualityByTextTable(session, row)
           : kind == TableKind::Tuning        ? tuningTable(session, row)
           : kind == TableKind::Tokens        ? tokensTable(session, row)
                                              : cellsTable(session, row);
}

Table comparisonOfRows(const ExportSource& source, const SourceRows& rows, double margin)
{
    SessionComparisons comparisons = source.comparisons(margin);
    std::set<std::pair<int, QString>> chosen;
    for (const SourceRow& row : rows)
        chosen.emplace(row.sessionIndex, row.result->spec.key);
    int other = 0;
    for (SessionComparison& comparison : comparisons) {
        ++other;
        std::erase_if(comparison.cells, [&](const CellRatio& cell) {
            const ComparedRow& pair = comparison.rows[cell.row];
            return !chosen.contains({0, pair.a}) && !chosen.contains({comparison.ofRows ? 0 : other, pair.b});
        });
    }
    return comparisonTable(comparisons);
}

void keepSlice(Table& table, const FigureSlice& slice)
{
    const auto keep = [&](const char* column, const auto& wanted) {
        const qsizetype index = table.columns.indexOf(column);
        std::erase_if(table.rows, [&](const std::vector<Value>& line) { return !wanted(line[index]); });
    };
    keep("context", [&](const Value& tier) { return slice.tiers.isEmpty() || slice.tiers.contains(tier.number()); });
    keep("mode", [&](const Value& mode) { return !slice.mode || mode == nameOf(*slice.mode); });
    keep("concurrency", [&](const Value& streams) { return !slice.concurrency || streams == *slice.concurrency; });
}

Result<ExportContent> gridContent(const SourceRows& rows, const ExportRequest& request)
{
    Figure figure = request.figure;
    figure.chart = ChartKind::Grid;
    // Scripts rely on the lines of a table staying in the order of the session, which a picture's need not.
    const auto picture =
        figure.across == Across::Context ? asPicture(figureGrid(rows, figure)) : pictureOf(rows, figure);
    if (!picture)
        return picture.error();
    const auto& grid = std::get<FigureGrid>(*picture);
    if (request.format == FileFormat::Markdown)
        return ExportContent(markdownOf(grid));
    return ExportContent(tableBytes(grid.numbers, tableStyleOf(request.format, request.decimalComma)));
}

Result<ExportContent> tableContent(const ExportSource& source, const SourceRows& rows, const ExportRequest& request)
{
    const bool compares = request.table == TableKind::Comparison;
    if (compares && !source.hasComparison())
        return needsTwoSessions();
    TableWriter writer(tableStyleOf(request.format, request.decimalComma));
    for (qsizetype piece = 0; piece < (compares ? 1 : std::max<qsizetype>(1, rows.size())); ++piece) {
        Table table = compares         ? comparisonOfRows(source, rows, request.margin)
                      : rows.isEmpty() ? Table{{}, columnsOf(request.table)}
                                       : rowTable(request.table, *rows[piece].session, rows[piece].result->spec.key);
        keepSlice(table, request.figure.slice);
        const auto chosen = withColumns(std::move(table), request.columns);
        if (!chosen)
            return chosen.error();
        writer.add(*chosen);
    }
    return ExportContent(writer.finish());
}

} // namespace

Result<ExportContent> exportContent(const ExportSource& source, const ExportRequest& request)
{
    if (request.kind == ExportKind::Session) {
        if (source.sessions.size() != 1)
            return Error{"A session file holds one session.", "Export them one at a time."};
        return ExportContent(source.sessionFile);
    }
    if (request.kind == ExportKind::Report) {
        auto report = buildReport(source, request);
        return report ? Result<ExportContent>(std::move(*report)) : report.error();
    }
    const auto rows = chosenRows(rowsOf(source), request.figure.rows);
    if (!rows)
        return rows.error();
    if (request.kind == ExportKind::Chart)
        return pictureContent(source, *rows, request);
    return request.table == TableKind::Grid ? gridContent(*rows, request) : tableContent(source, *rows, request);
}

QStringList columnsOf(TableKind kind)
{
    return (kind == TableKind::Comparison ? comparisonTable({}) : rowTable(kind, Session(), {})).columns;
}

Result<Table> withColumns(Table table, const QStringList& columns)
{
    if (columns.isEmpty())
        return table;
    QList<qsizetype> places;
    for (const QString& column : columns) {
        if (!table.columns.contains(column))
            return Error{text("The table has no column “%1”.", oneLine(column, 40)),
                         text("Choose from %1.", table.columns.join(", "))};
        places << table.columns.indexOf(column);
    }
    for (std::vector<Value>& line : table.rows) {
        const std::vector<Value> whole = std::exchange(line, {});
        for (const qsizetype place : std::as_const(places))
            line.push_back(whole[place]);
    }
    table.columns = columns;
    return table;
}

TableStyle tableStyleOf(FileFormat format, bool decimalComma)
{
    return {format == FileFormat::Tsv        ? TableFormat::Tsv
            : format == FileFormat::Json     ? TableFormat::Json
            : format == FileFormat::Markdown ? TableFormat::Markdown
                                             : TableFormat::Csv,
            decimalComma};
}

} // namespace twinbench
