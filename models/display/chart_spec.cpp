#include "models/display/chart_spec.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <QDateTime>
#include <QTimeZone>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

Interval rangeOf(const ChartAxis& axis, std::vector<double> values)
{
    if (axis.scale == AxisScale::Category)
        return {-0.5, std::max(1.0, static_cast<double>(axis.categories.size())) - 0.5};
    if (axis.covers)
        values.insert(values.end(), {axis.covers->low, axis.covers->high});
    const bool logarithmic = axis.isLogarithmic();
    std::erase_if(values, [&](double value) { return !std::isfinite(value) || (logarithmic && value <= 0); });
    if (values.empty())
        return {logarithmic ? 1.0 : 0.0, 10};
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    if (logarithmic) {
        const double margin = std::max(1.12, std::pow(*most / *least, 0.06));
        return {*least / margin, *most * margin};
    }
    const double low = axis.fromZero ? std::min(0.0, *least) : *least;
    const bool isTime = axis.scale == AxisScale::Time || axis.scale == AxisScale::UtcTime;
    const double margin = *most > low ? (*most - low) * 0.06 : isTime || low == 0 ? 1 : std::abs(low) * 0.1;
    return {axis.fromZero && low == 0 ? 0 : low - margin, *most + margin};
}

std::vector<double> multiplesWithin(Interval range, double base, int stride, const std::vector<double>& factors)
{
    std::vector<double> ticks;
    // When tier ticks must be skipped, they are counted from 1K, so that the usual tiers 1K, 4K and 16K keep theirs.
    const int anchor = base == 2 ? 10 : 0;
    const auto power = [&](double value) { return static_cast<int>(std::floor(std::log(value) / std::log(base))); };
    for (int exponent = power(range.low); exponent <= power(range.high) + 1; ++exponent) {
        for (const double factor : factors) {
            const double tick = factor * std::pow(base, exponent);
            if ((exponent - anchor) % stride == 0 && tick >= range.low && tick <= range.high)
                ticks.push_back(tick);
        }
    }
    return ticks;
}

constexpr double secondMs = 1000;
constexpr double minuteMs = 60 * secondMs;
constexpr double hourMs = 60 * minuteMs;

QString durationTickText(double ms)
{
    const auto isWhole = [](double count) { return count >= 1 && count == std::round(count); };
    if (ms > 2 * minuteMs && !isWhole(ms / minuteMs))
        return QString::number(std::floor(ms / minuteMs)) + " min " +
               QString::number(std::fmod(ms, minuteMs) / secondMs, 'g', 3) + " s";
    const auto [unitMs, unit] = isWhole(ms / hourMs)     ? std::pair(hourMs, " h")
                                : isWhole(ms / minuteMs) ? std::pair(minuteMs, " min")
                                : ms >= secondMs         ? std::pair(secondMs, " s")
                                                         : std::pair(1.0, " ms");
    return ms == 0 ? "0" : QString::number(ms / unitMs, 'g', 4) + unit;
}

/// Lists of round times, from the finest to the coarsest, for a logarithmic axis.
std::vector<std::vector<double>> roundDurations()
{
    const auto list = [](const std::vector<double>& ms, const std::vector<double>& seconds,
                         const std::vector<double>& minutes) {
        std::vector<double> all = ms;
        for (const double count : seconds)
            all.push_back(count * secondMs);
        for (const double count : minutes)
            all.push_back(count * minuteMs);
        return all;
    };
    return {list({1, 2, 5, 10, 20, 50, 100, 200, 500}, {1, 2, 5, 10, 20, 30}, {1, 2, 5, 10, 20, 30, 60, 120, 300, 600}),
            list({1, 3, 10, 30, 100, 300}, {1, 3, 10, 30}, {1, 3, 10, 30, 60, 180, 600}),
            list({1, 10, 100}, {1, 10}, {1, 10, 60, 600}), list({10}, {1}, {1, 60})};
}

} // namespace

ChartSpec ChartSpec::panel(int index) const
{
    ChartSpec part{panels.value(index), x, y, {}, marks};
    std::copy_if(series.begin(), series.end(), std::back_inserter(part.series),
                 [&](const ChartSeries& one) { return one.panel == index; });
    return part;
}

bool ChartSpec::isEmpty() const
{
    return std::all_of(series.begin(), series.end(), [](const ChartSeries& one) { return one.points.empty(); });
}

QStringList ChartSpec::seriesNames() const
{
    QStringList names;
    for (const ChartSeries& one : series) {
        if (!one.name.isEmpty() && !one.points.empty())
            names << one.name;
    }
    names.removeDuplicates();
    return names;
}

Interval ChartSpec::xRange() const
{
    std::vector<double> values;
    for (const ChartSeries& one : series) {
        const double half = one.kind == SeriesKind::Bars ? one.barWidth / 2 : 0;
        for (const ChartPoint& point : one.points) {
            const bool spans = one.kind == SeriesKind::Spans && point.interval;
            values.push_back(spans ? point.interval->low : point.x - half);
            values.push_back(spans ? point.interval->high : point.x + half);
        }
    }
    for (const ChartMark& mark : marks) {
        if (!mark.horizontal)
            values.push_back(mark.at);
    }
    return rangeOf(x, std::move(values));
}

Interval ChartSpec::yRange() const
{
    // Two trials can give an interval that spans several powers of ten. Fitting the axis to it would flatten every
    // curve.
    constexpr double farthest = 1.25;
    std::vector<double> values;
    for (const ChartSeries& one : series) {
        for (const ChartPoint& point : one.points) {
            values.push_back(point.y);
            if (!point.interval || one.kind == SeriesKind::Spans)
                continue;
            values.push_back(point.y > 0 ? std::max(point.interval->low, point.y / farthest) : point.interval->low);
            values.push_back(point.y > 0 ? std::min(point.interval->high, point.y * farthest) : point.interval->high);
        }
    }
    for (const ChartMark& mark : marks) {
        if (mark.horizontal)
            values.push_back(mark.at);
    }
    return rangeOf(y, std::move(values));
}

QString axisText(const ChartAxis& axis, double value)
{
    if (axis.scale == AxisScale::Category)
        return axis.categories.value(std::lround(value));
    if (axis.scale == AxisScale::Tier && value >= 1 && value < 2e9)
        return tierText(static_cast<int>(std::lround(value)));
    if (axis.scale == AxisScale::Time || axis.scale == AxisScale::UtcTime) {
        const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(value * 1000));
        return (axis.scale == AxisScale::UtcTime ? time.toUTC() : time).toString("d MMM HH:mm:ss");
    }
    if (axis.isDuration)
        return durationTickText(value);
    if (std::abs(value) >= 1000 && std::abs(value) < 1e15)
        return grouped(std::llround(value));
    return QString::number(value, 'g', 4);
}

std::vector<double> logTicks(const ChartAxis& axis, Interval range, int most)
{
    const AxisScale scale = axis.scale;
    if (!(range.low > 0) || !std::isfinite(range.high))
        return {};
    const double base = scale == AxisScale::Tier ? 2 : 10;
    const auto fits = [&](const std::vector<double>& ticks) { return std::ssize(ticks) <= std::max(most, 2); };
    for (std::vector<double>& ticks : axis.isDuration ? roundDurations() : std::vector<std::vector<double>>()) {
        std::erase_if(ticks, [&](double tick) { return tick < range.low || tick > range.high; });
        if (fits(ticks))
            return ticks;
    }
    if (scale == AxisScale::Log) {
        for (const std::vector<double>& factors : {std::vector<double>{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}}) {
            if (auto ticks = multiplesWithin(range, base, 1, factors); fits(ticks))
                return ticks;
        }
    }
    for (int stride = 1;; ++stride) {
        if (auto ticks = multiplesWithin(range, base, stride, {1}); fits(ticks))
            return ticks;
    }
}

double roundStep(const ChartAxis& axis, double least)
{
    if (axis.isDuration && least > 10 * secondMs) {
        for (const double seconds : {15, 20, 30, 60, 120, 300, 600, 900, 1800}) {
            if (seconds * secondMs >= least)
                return seconds * secondMs;
        }
        return hourMs * roundStep({}, std::max(1.0, least / hourMs));
    }
    const double decade = std::pow(10, std::floor(std::log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

} // namespace twinbench
