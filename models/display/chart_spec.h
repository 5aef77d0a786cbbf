#pragma once

#include "models/common/statistics.h"

#include <QStringList>
#include <QVariant>

#include <optional>
#include <vector>

namespace twinbench {

enum class AxisScale {
    Linear,
    Log,
    /// Logarithmic, ticked 1K, 4K, 16K.
    Tier,
    /// A value is an index into `categories`.
    Category,
    /// Seconds since 1970, shown in local time.
    Time,
    /// The same, shown as UTC: for times whose zone is not known.
    UtcTime,
};

struct ChartAxis {
    QString label;
    AxisScale scale = AxisScale::Linear;
    QStringList categories;
    bool fromZero = false;
    /// Shown even where no point lies, so that the axis stands still while points arrive.
    std::optional<Interval> covers;
    /// Values are milliseconds, and are labelled in ms, s, min and h.
    bool isDuration = false;

    bool isLogarithmic() const { return scale == AxisScale::Log || scale == AxisScale::Tier; }
    bool operator==(const ChartAxis&) const = default;
};

struct ChartPoint {
    double x = 0;
    /// NaN breaks the line.
    double y = 0;
    /// An error bar; in `Spans`, the extent along x.
    std::optional<Interval> interval;
    bool hollow = false;
    /// The tooltip. If it is empty, the series' name and both values are shown.
    QString tip;
    /// Handed back when the point is clicked.
    QVariant payload;
    /// Written beside the point in a picture.
    QString label;
    /// It shapes the line, and has a marker only if it is hollow.
    bool isMinor = false;

    bool operator==(const ChartPoint&) const = default;
};

enum class SeriesKind {
    /// Markers joined by a line.
    Curve,
    /// A line without markers.
    Trace,
    /// Each value holds until the next x.
    Steps,
    /// Steps, filled down to the axis.
    Area,
    Scatter,
    /// Small faint markers, such as the single trials behind a curve.
    Dots,
    /// Centred on x, `barWidth` wide.
    Bars,
    /// Thick horizontal strokes, for timelines.
    Spans,
};

enum class Dash { Solid, Dashed, Dotted, DashDot, DashDotDot };

/// Series colours that carry a meaning. From 0 up, a colour is a place in the palette.
namespace chartColour {
constexpr int neutral = -1;
constexpr int good = -2;
constexpr int warning = -3;
constexpr int bad = -4;

constexpr int firstShade = 1'000'000;
constexpr int shadeSteps = 100;

/// A step of an ordered ramp, from 0 to `shadeSteps` - 1, as quants get from the narrowest to the widest. With a `hue`,
/// the ramp runs from light to dark in that colour of the palette.
constexpr int shade(int step, std::optional<int> hue = {})
{
    return firstShade + (hue ? *hue + 1 : 0) * shadeSteps + step;
}
} // namespace chartColour

struct ChartSeries {
    /// Series of one name share a legend entry, and hide together. Without a name there is no entry.
    QString name;
    SeriesKind kind = SeriesKind::Curve;
    /// It also picks the marker's shape, so that colour is never the only difference.
    int colour = 0;
    Dash dash = Dash::Solid;
    std::vector<ChartPoint> points;
    /// In units of x.
    double barWidth = 0.8;
    /// An index into the chart's `panels`.
    int panel = 0;

    bool operator==(const ChartSeries&) const = default;
};

/// A labelled line across the whole chart.
struct ChartMark {
    double at = 0;
    QString label;
    int colour = chartColour::neutral;
    /// At a value of y instead of x.
    bool horizontal = false;

    bool operator==(const ChartMark&) const = default;
};

/// What a chart shows, as data with no layout. One renderer serves screen, clipboard and file.
struct ChartSpec {
    QString title;
    ChartAxis x;
    ChartAxis y;
    std::vector<ChartSeries> series;
    std::vector<ChartMark> marks;
    /// Shown in place of the plot while there is no point.
    QString emptyHint;
    /// A line under an exported picture, such as the machine and what the error bars mean.
    QString caption;
    QString subtitle;
    QString credit;
    /// The heading of each panel, in a picture that has several side by side. They share the x axis.
    QStringList panels;
    bool panelsShareY = false;

    bool isEmpty() const;
    /// The names in its legend, in order.
    QStringList seriesNames() const;
    /// That panel as a chart of its own.
    ChartSpec panel(int index) const;
    /// The ranges that show every point and error bar, with a margin.
    Interval xRange() const;
    Interval yRange() const;
    bool operator==(const ChartSpec&) const = default;
};

/// A value as its axis would label it.
QString axisText(const ChartAxis& axis, double value);

/// Round values within the range of a `Log` or `Tier` axis, no more than `most` of them.
std::vector<double> logTicks(const ChartAxis& axis, Interval range, int most);

/// The smallest round distance between the ticks of a linear axis that is at least `least`.
double roundStep(const ChartAxis& axis, double least);

} // namespace twinbench
