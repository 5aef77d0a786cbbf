#include "models/compare/comparison_charts.h"

#include "models/common/text.h"
#include "models/compare/ratio_words.h"
#include "models/plan/spelling.h"

#include <algorithm>

namespace twinbench {
namespace {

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

ChartAxis comparedAxis(Metric metric)
{
    const MetricInfo& info = metricInfo(metric);
    const bool isLog = info.scale == MetricScale::Log;
    return {.label = isDuration(metric) ? comparedTitle(metric) : text("%1 (%2)", comparedTitle(metric), info.unit),
            .scale = isLog ? AxisScale::Log : AxisScale::Linear,
            .fromZero = !isLog,
            .isDuration = isDuration(metric)};
}

QString comparedTopic(Metric metric)
{
    const QString name = comparedTitle(metric);
    return (name == name.toUpper() ? name : name.toLower()) + (isSpeed(metric) && !isDuration(metric) ? " speed" : "");
}

QString creditOf(const QList<CompareSide>& sides)
{
    QStringList credits;
    for (const CompareSide& side : sides)
        credits << oneLine(side.session->runs().value(0).credit);
    credits.removeDuplicates();
    credits.removeAll(QString());
    return credits.isEmpty() ? QString() : "Source: " + credits.join("; ");
}

BarSpec ratioBars(const SessionComparison& comparison, Mode mode, Metric metric, size_t mostBars)
{
    const QString quantity = metricInfo(metric).compared.quantity;
    BarSpec spec{.title = text("%1 against %2: %3", comparison.nameB, comparison.nameA, comparedTopic(metric)),
                 .axisLabel = text("%1 as a multiple of %2's", capitalized(quantity), comparison.nameA),
                 .reference = 1,
                 .band = Interval{1 / (1 + comparison.margin), 1 + comparison.margin},
                 .emptyHint = "Nothing has this figure on both sides.",
                 .caption = text("Whiskers are 95% intervals. The shaded band counts as the same: within %1.",
                                 percentText(comparison.margin)),
                 .subtitle = capitalized(modePlural(mode))};
    for (const PooledRatio& pool : comparison.pooled) {
        if (pool.mode == mode && pool.metric == metric)
            spec.bars.push_back(ratioBar(pool.model.isEmpty() ? "Overall" : comparison.shownModel(pool.model), pool,
                                         comparison.margin));
    }
    // With one model, its bar would repeat the one over all cells.
    if (spec.bars.size() == 2)
        spec.bars.pop_back();
    const auto cells = comparison.ratiosOf(mode, metric);
    for (const CellRatio* cell : cells) {
        spec.bars.push_back(ratioBar(cell->tier(), *cell, comparison.margin));
        spec.bars.back().group = comparison.rows[cell->row].title();
    }
    if (spec.bars.size() > mostBars) {
        spec.caption += text(" Only the first %1 of %2 ratios are shown.", mostBars, spec.bars.size());
        spec.bars.resize(mostBars);
    }
    return spec;
}

BarSpec factorBars(const FactorStudy& study)
{
    BarSpec spec{.title = study.title(),
                 .axisLabel = "Speed as a multiple of the first bar's",
                 .reference = 1,
                 .caption = capitalized(study.summary) + '.'};
    for (const FactorLine& line : study.lines) {
        QStringList levels;
        for (const QString& factor : study.factors)
            levels << factor + ' ' + line.levels[factor];
        spec.bars.push_back({levels.join(", "), line.speedUp, line.interval, 0, text("%1×", line.speedUp)});
    }
    return spec;
}

ChartSpec historyChart(const CellHistory& history)
{
    ChartSpec chart{history.title,
                    {"Date measured", AxisScale::Time},
                    comparedAxis(history.metric),
                    {{}},
                    {},
                    "No session has this figure.",
                    "Each session's median, with its 95% interval. A line marks a change beyond the usual spread."};
    for (const HistoryPoint& point : history.points) {
        const auto at = static_cast<double>(point.measuredAt.toSecsSinceEpoch());
        chart.series[0].points.push_back({at, point.figure.median, point.figure.interval, false,
                                          text("%1\n%2: %3", point.session, axisText(chart.x, at),
                                               metricText(history.metric, point.figure.median))});
        if (point.change.differs())
            chart.marks.push_back({at, nameOf(point.change.verdict), colourOf(point.change)});
    }
    return chart;
}

} // namespace twinbench
