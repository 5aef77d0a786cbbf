#include "models/common/text.h"
#include "models/figures/figure_forms.h"
#include "models/figures/figure_words.h"
#include "models/figures/quality_readings.h"
#include "models/views/figure_text.h"
#include "models/views/model_rows.h"
#include "models/views/quality_words.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The points that no other equals or beats in both directions, by rising x.
std::vector<ChartPoint> bestTradeOffs(std::vector<ChartPoint> points, Better alongX, Better alongY)
{
    const auto merit = [&](const ChartPoint& point) {
        return std::pair(alongX == Better::Higher ? point.x : -point.x, alongY == Better::Higher ? point.y : -point.y);
    };
    std::sort(points.begin(), points.end(), [&](const auto& a, const auto& b) { return merit(a) > merit(b); });
    std::vector<ChartPoint> best;
    for (const ChartPoint& point : points) {
        if (best.empty() || merit(point).second > merit(best.back()).second)
            best.push_back(point);
    }
    if (alongX == Better::Higher)
        std::reverse(best.begin(), best.end());
    return best;
}

/// For each line of best trade-offs, the points that compete. Quality is closeness to a reference, so it compares only
/// rows that share one, and its passages.
std::map<QString, std::vector<ChartPoint>> rivalsOf(const FigureReadings& readings,
                                                    const std::vector<ChartPoint>& points)
{
    const std::set<const CellResult*> apart = cellsScoredApart(readings);
    std::map<QString, std::vector<ChartPoint>> groups;
    for (size_t index = 0; index < points.size(); ++index) {
        const FigureReading& reading = readings.all[index];
        const CellResult* quality = reading.qualityCell();
        const SourceRow& row = readings.rows[reading.row];
        const QString group =
            !quality ? QString()
                     : modelKey(quality->agreement ? row.session->result(quality->agreement->reference) : *row.result);
        if (!apart.contains(quality))
            groups[group].push_back(points[index]);
    }
    return groups;
}

} // namespace

ChartSpec tradeOffForm(const FigureReadings& readings, const Figure& figure)
{
    const RowFacets& facets = readings.facets;
    const Metric alongX = *figure.x;
    const Facets varying = facets.varying(readings.shownRows);
    // With many points, the legend tells the hues apart, and a point's label is only its quant.
    constexpr qsizetype mostFullLabels = 8;
    Facets inLegend = readings.shownRows.size() > mostFullLabels && varying.contains(Facet::Quant) ? varying : Facets();
    inLegend.erase(Facet::Quant);
    const auto labels = facets.labels(readings.shownRows, varying);
    const auto colours = facets.colours(readings.shownRows, varying);
    const FigureMarks marks(readings.all);

    ChartSpec spec{{}, axisOfMetric(alongX), readings.axis};
    std::vector<ChartPoint> points;
    for (const FigureReading& reading : readings.all) {
        // Memory is the third thing that decides for a quant.
        const QString memory = reading.qualityCell() && inLegend.empty() && readings.all.size() <= mostFullLabels
                                   ? memoryWords(*readings.rows[reading.row].result, *reading.cell)
                                   : QString();
        const QString label = inLegend.empty() ? labels[reading.row] : facets.of(reading.row, Facet::Quant);
        const ChartPoint point{reading.x,
                               reading.estimate.median,
                               reading.estimate.interval,
                               marks.isMarked(reading.cell),
                               text("%1\n%2: %3", readings.tipOf(reading), metricName(alongX),
                                    figureTextWithUnit(*reading.cellOfX, alongX)),
                               QVariant::fromValue(reading.cell->key),
                               memory.isEmpty() ? label : text("%1 · %2", label, memory)};
        spec.series.push_back(
            {facets.words(reading.row, inLegend), SeriesKind::Scatter, colours[reading.row], Dash::Solid, {point}});
        points.push_back({point.x, point.y, {}, false, point.tip, point.payload});
    }
    // Models differ many times over, and a linear axis would pile most of them into a corner.
    constexpr double widestLinearRange = 12;
    for (const auto& [axis, along] : {std::pair(&spec.x, &ChartPoint::x), {&spec.y, &ChartPoint::y}}) {
        const auto [least, most] = std::ranges::minmax(points, {}, along);
        if (least.*along > 0 && most.*along > widestLinearRange * least.*along)
            axis->scale = AxisScale::Log;
    }
    std::vector<ChartPoint> best;
    std::vector<ChartSeries> lines;
    for (const auto& [group, rivals] : rivalsOf(readings, points)) {
        lines.push_back({{},
                         SeriesKind::Trace,
                         chartColour::neutral,
                         Dash::Solid,
                         bestTradeOffs(rivals, metricInfo(alongX).better, readings.better)});
        best.insert(best.end(), lines.back().points.begin(), lines.back().points.end());
    }
    QStringList notes{lines.size() > 1
                          ? "Each line joins a model's best trade-offs: no other of its points is better in both."
                      : best.size() > 1 ? "The line joins the best trade-offs: no other point is better in both."
                                        : "One point is the best in both."};
    if (std::ranges::count_if(readings.all, isWithinNoise) > std::ssize(lines))
        notes << "Some rows are within their reference's own noise, so their order in quality means nothing.";
    if (alongX == Metric::Top1 || readings.slice.figure() == Metric::Top1)
        spec.marks.push_back(
            {wantedAgreement * 100, wholePercentText(wantedAgreement), chartColour::neutral, alongX != Metric::Top1});
    constexpr size_t mostLabelledPoints = 16;
    if (inLegend.empty() && points.size() > mostLabelledPoints) {
        for (ChartSeries& series : spec.series) {
            ChartPoint& point = series.points.front();
            const bool isBest =
                std::ranges::any_of(best, [&](const ChartPoint& one) { return one.x == point.x && one.y == point.y; });
            series.colour = isBest ? 0 : chartColour::neutral;
            point.label = isBest ? point.label : QString();
        }
        notes << "The others are grey, and not named.";
    }
    spec.series.insert(spec.series.begin(), lines.begin(), lines.end());
    wordsOf(readings, figure,
            {.topic = text("%1 against %2", readings.quantity, metricPhrase(alongX)),
             .lead = text("%1 and to the %2 is better", readings.better == Better::Higher ? "higher" : "lower",
                          metricInfo(alongX).better == Better::Higher ? "right" : "left"),
             .intervals = "Whiskers",
             .markSign = "Hollow points",
             .notes = notes})
        .writeInto(spec);
    return spec;
}

} // namespace twinbench
