#include "models/compare/comparison_charts.h"

#include "models/common/text.h"
#include "models/compare/ratio_words.h"
#include "models/plan/spelling.h"
#include "models/views/provenance.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int dashCount = 4;

ChartAxis metricAxis(Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    const bool isLog = info.scale == MetricScale::Log;
    return {text("%1 (%2)", comparedTitle(metric), info.unit), isLog ? AxisScale::Log : AxisScale::Linear, {}, !isLog};
}

/// A row of one side, under the name and colour that it shares with its partners.
struct CurveRow {
    QString name;
    int colour = 0;
    /// Its index in the shown comparison; -1 if it is not in that.
    int compared = -1;
};

std::vector<QHash<QString, CurveRow>> curveRowsOf(const SideBySide& all)
{
    std::vector<QHash<QString, CurveRow>> rows(all.sides.size());
    QHash<QString, int> colours;
    const auto named = [&](const QString& name) {
        return CurveRow{name, *colours.insert(name, colours.value(name, static_cast<int>(colours.size())))};
    };
    for (const RowResult* row : all.a().rows())
        rows[0][row->spec.key] = named(all.a().nameOfRow(row->spec.key));
    for (size_t index = 0; index < all.comparisons.size(); ++index) {
        const SessionComparison& comparison = all.comparisons[index];
        for (int place = 0; place < comparison.rows.size(); ++place) {
            const ComparedRow& row = comparison.rows[place];
            const bool isShown = &comparison == all.comparison();
            if (!row.b.isEmpty()) {
                // A row with different weights keeps its own name, so that the legend does not show one quant under
                // another's name.
                rows[index + 1][row.b] = row.isPair() && !comparison.ofRows
                                             ? CurveRow{row.alike ? row.nameA : row.nameB, rows[0][row.a].colour}
                                             : named(row.nameB);
                rows[index + 1][row.b].compared = isShown ? place : -1;
            }
            if (isShown && !row.a.isEmpty())
                rows[0][row.a].compared = place;
        }
    }
    return rows;
}

std::vector<ChartSeries> curvesOfSide(const CompareSide& side, const QHash<QString, CurveRow>& rows, Mode mode,
                                      Metric metric)
{
    std::vector<ChartSeries> curves;
    for (const RowResult* result : side.rows()) {
        const CurveRow row = rows[result->spec.key];
        std::map<int, std::vector<ChartPoint>> byStreams;
        for (const CellResult& cell : result->cells) {
            const auto figure = figureOf(cell, metric);
            if (cell.key.mode != mode || !figure || cell.key.context <= 0)
                continue;
            const CellRatio place{{}, row.compared, cell.key.context, cell.key.concurrency};
            byStreams[cell.key.concurrency].push_back({static_cast<double>(cell.key.context), figure->median,
                                                       figure->interval, cell.cacheProof == CacheProof::None,
                                                       text("%1\n%2 at %3: %4 %5", side.name, row.name, place.tier(),
                                                            figure->median, metricInfo(metric).unit),
                                                       row.compared < 0 ? QVariant() : cellPayload(place)});
        }
        int dash = 0;
        for (auto& [streams, points] : byStreams) {
            curves.push_back({streams > 1 ? text("%1 ×%2", row.name, streams) : row.name, SeriesKind::Curve, row.colour,
                              static_cast<Dash>(dash++ % dashCount), std::move(points)});
        }
    }
    return curves;
}

/// Colour tells the rows apart and dashes the sides. It is the other way round if there are more sides than dashes,
/// or only one row.
void restyleForOverlay(std::vector<ChartSpec>& charts)
{
    QStringList names;
    for (const ChartSpec& chart : charts) {
        for (const ChartSeries& curve : chart.series)
            names << curve.name;
    }
    names.removeDuplicates();
    const bool sidesByColour =
        charts.size() > dashCount ||
        std::all_of(charts.begin(), charts.end(), [](const ChartSpec& chart) { return chart.series.size() <= 1; });
    for (int side = 0; side < std::ssize(charts); ++side) {
        for (ChartSeries& curve : charts[side].series) {
            const int row = static_cast<int>(names.indexOf(curve.name));
            curve.colour = sidesByColour ? side : row;
            curve.dash = static_cast<Dash>((sidesByColour ? row : side) % dashCount);
            if (curve.name != charts[side].title)
                curve.name = text("%1 · %2", charts[side].title, curve.name);
        }
    }
}

Bar ratioBar(const QString& label, const JudgedRatio& ratio, double margin)
{
    return {label,
            *ratio.multiple(),
            ratio.multipleInterval(),
            colourOf(ratio),
            shortRatioPhrase(ratio, margin),
            text("%1\n%2", label, ratioPhrase(ratio, margin))};
}

} // namespace

int colourOf(const JudgedRatio& judged)
{
    if (judged.differs())
        return judged.isBetter() ? chartColour::good : chartColour::bad;
    return judged.verdict == RatioVerdict::Unresolved ? chartColour::warning : chartColour::neutral;
}

QVariant cellPayload(const CellRatio& cell)
{
    return QVariantList{cell.row, cell.context, cell.concurrency};
}

std::vector<ChartSpec> sideBySideCurves(const SideBySide& sides, Mode mode, Metric metric, bool overlaid)
{
    const auto rows = curveRowsOf(sides);
    const ChartSpec blank{ratioTitle(mode, metric),
                          {"Prompt tokens", AxisScale::Tier},
                          metricAxis(metric),
                          {},
                          {},
                          text("Nothing is measured here for %1.", ratioTitle(mode, metric))};
    std::vector<ChartSpec> charts;
    for (const CompareSide& side : sides.sides) {
        const auto isShown = [&](const CellKey& cell) {
            return cell.mode == mode && (side.row.isEmpty() || cell.row == side.row);
        };
        ChartSpec& chart = charts.emplace_back(blank);
        chart.title = side.name;
        chart.series = curvesOfSide(side, rows[charts.size() - 1], mode, metric);
        chart.caption = provenanceOf(*side.session, isShown);
        if (!side.others.isEmpty())
            chart.caption += text(" · pooled with %1", counted(side.others.size(), "more session"));
    }
    if (overlaid)
        restyleForOverlay(charts);
    ChartSpec whole = blank;
    for (const ChartSpec& chart : charts) {
        whole.series.insert(whole.series.end(), chart.series.begin(), chart.series.end());
        whole.caption += (whole.caption.isEmpty() ? "" : "\n") + chart.caption;
    }
    if (overlaid)
        return {whole};
    const Interval x = whole.xRange();
    const Interval y = whole.yRange();
    for (ChartSpec& chart : charts) {
        chart.x.covers = x;
        chart.y.covers = y;
    }
    return charts;
}

BarSpec ratioBars(const SessionComparison& comparison, Mode mode, Metric metric, size_t mostBars)
{
    const QString quantity = metricInfo(metric).compared.quantity;
    BarSpec spec{.title = ratioTitle(mode, metric),
                 .axisLabel =
                     text("%1 of %3 ÷ %2 of %4", capitalized(quantity), quantity, comparison.nameB, comparison.nameA),
                 .reference = 1,
                 .band = Interval{1 / (1 + comparison.margin), 1 + comparison.margin},
                 .emptyHint = "No cell has this figure on both sides.",
                 .caption = text("Whiskers are 95% intervals. %1", launchCaveat)};
    for (const PooledRatio& pool : comparison.pooled) {
        if (pool.mode == mode && pool.metric == metric)
            spec.bars.push_back(ratioBar(pool.model.isEmpty() ? "All cells, pooled" : pool.model + ", pooled", pool,
                                         comparison.margin));
    }
    // With one model, its bar would repeat the one over all cells.
    if (spec.bars.size() == 2)
        spec.bars.pop_back();
    const auto cells = comparison.ratiosOf(mode, metric);
    for (const CellRatio* cell : cells)
        spec.bars.push_back(
            ratioBar(text("%1 at %2", comparison.rows[cell->row].title(), cell->tier()), *cell, comparison.margin));
    if (spec.bars.size() > mostBars) {
        spec.title += text(" (the first %1 of %2 ratios; the grid has every cell)", mostBars, spec.bars.size());
        spec.bars.resize(mostBars);
    }
    return spec;
}

BarSpec factorBars(const FactorStudy& study)
{
    BarSpec spec{.title = study.title(), .axisLabel = "Speed-up", .reference = 1, .caption = study.summary};
    for (const FactorLine& line : study.lines) {
        QStringList levels;
        for (const QString& factor : study.factors)
            levels << factor + '=' + line.levels[factor];
        spec.bars.push_back({levels.join(' '), line.speedUp, line.interval, 0, text("%1×", line.speedUp)});
    }
    return spec;
}

ChartSpec historyChart(const CellHistory& history)
{
    ChartSpec chart{history.title,
                    {"Measured", AxisScale::Time},
                    metricAxis(history.metric),
                    {{}},
                    {},
                    "No session has this figure.",
                    history.sentences().join(' ')};
    for (const HistoryPoint& point : history.points) {
        const auto at = static_cast<double>(point.measuredAt.toSecsSinceEpoch());
        chart.series[0].points.push_back({at, point.figure.median, point.figure.interval, false,
                                          text("%1\n%2: %3 %4", point.session, axisText(chart.x, at),
                                               point.figure.median, metricInfo(history.metric).unit)});
        if (point.change.differs())
            chart.marks.push_back({at, nameOf(point.change.verdict), colourOf(point.change)});
    }
    return chart;
}

} // namespace twinbench
