#include "models/views/figure_text.h"

#include "models/common/text.h"

#include <QLocale>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// "3,298.2" for a step of 0.1. None if the step is no decimal place of this unit.
std::optional<QString> printedToStep(double value, double step)
{
    const double places = -std::log10(step);
    if (places < -1e-6 || std::abs(places - std::round(places)) > 1e-6)
        return std::nullopt;
    static const QLocale english(QLocale::English, QLocale::UnitedStates);
    return english.toString(value, 'f', qRound(places));
}

std::optional<QString> asSourcePrinted(const CellResult& cell, Metric metric, double value)
{
    // A source that prints more digits than this did not choose them for reading.
    constexpr double mostSteps = 1e5;
    for (const auto& summary : cell.summaries) {
        const ReportedFigure reported = reportedFigure(*summary, metric);
        if (reported.value != value || !(reported.step > 0) || value / *reported.step >= mostSteps)
            continue;
        if (!isDuration(metric))
            return printedToStep(value, *reported.step);
        for (const auto& [unitMs, unit] : {std::pair(60'000.0, " min"), {1000.0, " s"}, {1.0, " ms"}}) {
            const auto digits = printedToStep(value / unitMs, *reported.step / unitMs);
            // Milliseconds or seconds in their thousands read better in the next unit, with the usual three digits.
            const bool readsWell = (*reported.step > 1 || unitMs == 1) && (unitMs == 60'000 || value < 1000 * unitMs);
            if (digits && readsWell)
                return *digits + unit;
        }
    }
    return std::nullopt;
}

} // namespace

QString qualityText(Metric metric, double value, bool isLowerBound)
{
    // Below this a divergence is the rounding of a float, and its digits would only fill a column with zeros.
    constexpr double leastKl = 1e-5;
    if (!isDivergence(metric))
        return metric == Metric::Perplexity ? QString::number(value, 'g', 5) : significant(value);
    if (value < leastKl)
        return "~0";
    return (isLowerBound ? "≥" : "") + significant(value);
}

QString figureText(const CellResult& cell, Metric metric)
{
    const auto estimate = figureOf(cell, metric);
    if (!estimate)
        return significant({});
    QString usual = isDuration(metric) ? durationText(estimate->median) : significant(estimate->median);
    if (isQuality(metric))
        return qualityText(metric, estimate->median, cell.agreement && cell.agreement->isLowerBound());
    if (cell.origin != Origin::Imported)
        return usual;
    static const QRegularExpression trailingZeros(R"(\.0+(?= |$)|(\.\d*[1-9])0+(?= |$))");
    const bool isRough = std::ranges::any_of(cell.summaries, [&](const auto& summary) {
        return summary->caveat == approximateCaveat && reportedFigure(*summary, metric).value;
    });
    return (isRough ? "~" : "") +
           asSourcePrinted(cell, metric, estimate->median).value_or(usual.replace(trailingZeros, R"(\1)"));
}

QString figureTextWithUnit(const CellResult& cell, Metric metric)
{
    if (const auto estimate =
            cell.origin == Origin::Measured && !isQuality(metric) ? figureOf(cell, metric) : std::nullopt)
        return metricText(metric, estimate->median);
    const QString digits = figureText(cell, metric);
    return isDuration(metric) || !hasFigure(cell, metric) ? digits : digits + ' ' + metricInfo(metric).unit;
}

QString intervalText(const CellResult& cell, Metric metric)
{
    const auto estimate = figureOf(cell, metric);
    if (!estimate || !estimate->interval)
        return {};
    const auto bound = [&](double value) { return isDuration(metric) ? durationText(value) : significant(value); };
    return rangeText(bound(estimate->interval->low), bound(estimate->interval->high));
}

QString rangeText(const QString& low, const QString& high)
{
    const bool shareUnit = low.section(' ', 1) == high.section(' ', 1);
    return text("%1–%2", shareUnit ? low.section(' ', 0, 0) : low, high);
}

QString timesAsText(double ratio)
{
    const bool isNearOne = ratio < 1.5;
    const double rounded = QString::number(ratio, 'g', 2).toDouble();
    return (isNearOne       ? (ratio < 0.1 ? QString::number(rounded) : QString::number(ratio, 'f', 2))
            : rounded >= 10 ? grouped(std::llround(rounded))
                            : QString::number(ratio, 'f', 1)) +
           "×";
}

} // namespace twinbench
