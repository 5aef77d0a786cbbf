#include "ui/charts/plot_drawing.h"

#include "ui/charts/markers.h"

#include <qcustomplot.h>

#include <cmath>

namespace twinbench {
namespace {

/// Ticks that fit the axis's length on screen, labelled as the spec labels values.
class SpecTicker : public QCPAxisTicker {
public:
    SpecTicker(ChartAxis spec, const QCPAxis* axis) : m_spec(std::move(spec)), m_axis(axis) {}

protected:
    int getSubTickCount(double) override { return 0; }

    double getTickStep(const QCPRange& range) override
    {
        const double least = range.size() / room();
        if (m_spec.scale == AxisScale::Category)
            return std::max(1.0, std::ceil(least));
        if (isTime()) {
            for (const double step : {1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 10800, 21600, 43200}) {
                if (step >= least)
                    return step;
            }
            return std::ceil(least / 86400) * 86400;
        }
        return roundStep(m_spec, least);
    }

    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        m_step = step;
        m_span = range.size();
        if (m_spec.isLogarithmic()) {
            const std::vector<double> ticks = logTicks(m_spec, {range.lower, range.upper}, room());
            if (ticks.size() >= (m_spec.scale == AxisScale::Tier ? 1 : 2))
                return {ticks.begin(), ticks.end()};
        }
        return QCPAxisTicker::createTickVector(step, range);
    }

    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        const QString label = axisText(m_spec, std::abs(tick) < m_step * 1e-6 && !m_spec.isLogarithmic() ? 0 : tick);
        if (m_spec.scale == AxisScale::Category) {
            const double width = isAcross() ? m_axis->axisRect()->width() * m_step / m_span - 6 : 220;
            return QFontMetrics(m_axis->tickLabelFont()).elidedText(label, Qt::ElideMiddle, qRound(width));
        }
        if (!isTime())
            return label;
        const QString date = label.section(' ', 0, 1);
        const QString clock = label.section(' ', 2).left(m_step < 60 ? 8 : 5);
        return m_step >= 86400 ? date : m_span > 86400 ? date + ' ' + clock : clock;
    }

private:
    bool isTime() const { return m_spec.scale == AxisScale::Time || m_spec.scale == AxisScale::UtcTime; }
    bool isAcross() const { return m_axis->orientation() == Qt::Horizontal; }

    int room() const
    {
        // The layout has not run when ticks are first asked for, so the plot's size stands in for the axis's.
        const QRect whole = m_axis->parentPlot()->viewport();
        const bool named = m_spec.scale == AxisScale::Category;
        const int each = !isAcross()                       ? (named ? 14 : 26)
                         : isTime()                        ? 96
                         : named                           ? 24
                         : m_spec.scale == AxisScale::Tier ? 33
                         : m_spec.isDuration               ? 54
                                                           : 42;
        const bool hasFixedMargins = !m_axis->axisRect()->autoMargins();
        const QRect inner = whole - (hasFixedMargins ? m_axis->axisRect()->margins() : QMargins(60, 44, 0, 0));
        return std::clamp((isAcross() ? inner.width() : inner.height()) / each + (hasFixedMargins && isAcross()), 3,
                          named ? 200 : 10);
    }

    ChartAxis m_spec;
    const QCPAxis* m_axis;
    double m_step = 1;
    double m_span = 1;
};

void styleAxis(QCPAxis& axis, const ChartAxis& spec, const Theme& theme, const QFont& font)
{
    axis.setScaleType(spec.isLogarithmic() ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setTicker(QSharedPointer<SpecTicker>::create(spec, &axis));
    axis.setNumberFormat("g");
    axis.setLabel(spec.label);
    axis.setLabelFont(font);
    axis.setLabelColor(theme.mutedText);
    axis.setLabelPadding(3);
    axis.setTickLabelFont(font);
    axis.setTickLabelColor(theme.mutedText);
    axis.setBasePen(axis.orientation() == Qt::Horizontal ? QPen(blend(theme.background, theme.text, 0.3)) : Qt::NoPen);
    axis.setTickPen(Qt::NoPen);
    axis.setSubTicks(false);
    axis.grid()->setPen(QPen(blend(theme.background, theme.hairline, 0.7)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
}

QColor withAlpha(QColor colour, double share)
{
    colour.setAlphaF(static_cast<float>(colour.alphaF() * share));
    return colour;
}

template <class Keep>
QCPGraph* addGraphOf(QCustomPlot& plot, const ChartSeries& series, Keep keep)
{
    QVector<double> xs;
    QVector<double> ys;
    for (const ChartPoint& point : series.points) {
        if (keep(point)) {
            xs << point.x;
            ys << point.y;
        }
    }
    QCPGraph* graph = plot.addGraph();
    graph->setData(xs, ys);
    graph->setLineStyle(QCPGraph::lsNone);
    return graph;
}

void addLine(QCustomPlot& plot, const ChartSeries& series, const QColor& colour, double width = 1.9)
{
    QCPGraph* graph = addGraphOf(plot, series, [](const ChartPoint&) { return true; });
    const bool stepped = series.kind == SeriesKind::Steps || series.kind == SeriesKind::Area;
    graph->setLineStyle(stepped ? QCPGraph::lsStepLeft : QCPGraph::lsLine);
    // Wide pens are many times slower to draw, which is noticeable with long traces.
    graph->setPen(QPen(colour, series.points.size() > 100 ? 1 : width, penStyleOf(series.dash)));
    if (series.kind == SeriesKind::Area)
        graph->setBrush(withAlpha(colour, 0.25));
}

void addMarkers(QCustomPlot& plot, const ChartSeries& series, const QColor& colour, const Theme& theme)
{
    const bool faint = series.kind == SeriesKind::Dots;
    const QPainterPath shape =
        markerPath(series.colour, faint                                                      ? 4.5
                                  : series.points.size() > 200 || series.dash != Dash::Solid ? 4
                                                                                             : 6.5);
    const QColor ink = withAlpha(colour, faint ? 0.55 : 1);
    for (const bool hollow : {false, true}) {
        QCPGraph* graph =
            addGraphOf(plot, series, [&](const ChartPoint& point) { return point.hollow == hollow && !point.isMinor; });
        graph->setAdaptiveSampling(series.points.size() > 5000);
        graph->setScatterStyle(QCPScatterStyle(shape, QPen(ink, hollow ? 1.4 : 0.5), hollow ? theme.background : ink));
    }
    // Along a dense curve, only some are drawn, since they would merge into a second line.
    constexpr double leastRatio = 1.15;
    double lastX = 0;
    ChartSeries sparse;
    for (const ChartPoint& point : series.points) {
        if (point.isMinor && point.hollow && point.x >= leastRatio * lastX)
            lastX = sparse.points.emplace_back(point).x;
    }
    if (!sparse.points.empty()) {
        addGraphOf(plot, sparse, [](const ChartPoint&) {
            return true;
        })->setScatterStyle(QCPScatterStyle(markerPath(series.colour, 3.5), QPen(ink, 1), theme.background));
    }
}

/// Adds many line segments as one curve with gaps, which is much cheaper than an item for each.
void addStrokes(QCustomPlot& plot, const QList<QLineF>& strokes, const QPen& pen)
{
    QVector<double> xs;
    QVector<double> ys;
    for (const QLineF& stroke : strokes) {
        xs << stroke.x1() << stroke.x2() << stroke.x2();
        ys << stroke.y1() << stroke.y2() << qQNaN();
    }
    auto* curve = new QCPCurve(plot.xAxis, plot.yAxis);
    curve->setData(xs, ys);
    curve->setPen(pen);
}

void addSpans(QCustomPlot& plot, const ChartSeries& series, const QColor& colour)
{
    for (const ChartPoint& point : series.points) {
        if (!point.interval)
            continue;
        auto* span = new QCPItemRect(&plot);
        span->topLeft->setCoords(point.interval->low, point.y + 0.32);
        span->bottomRight->setCoords(point.interval->high, point.y - 0.32);
        span->setPen(Qt::NoPen);
        span->setBrush(colour);
    }
}

void addErrorBars(QCustomPlot& plot, const ChartSeries& series, const QColor& colour, const Interval& shown)
{
    QList<QLineF> strokes;
    // Intervals are cut well outside the plot, since the pixel position of a huge value would overflow.
    const double ceiling = shown.high + 100 * (shown.high - shown.low);
    for (const ChartPoint& point : series.points) {
        if (point.interval)
            strokes << QLineF(point.x, point.interval->low, point.x, std::min(point.interval->high, ceiling));
    }
    if (!strokes.isEmpty())
        addStrokes(plot, strokes, QPen(withAlpha(colour, 0.5), 1.5, Qt::SolidLine, Qt::FlatCap));
}

/// Shades the intervals of a curve. Returns the points whose interval has no neighbour to form a band with.
ChartSeries addBands(QCustomPlot& plot, const ChartSeries& series, const QColor& fill, const Interval& shown)
{
    ChartSeries alone;
    const double ceiling = shown.high + 100 * (shown.high - shown.low);
    const auto hasInterval = [](const ChartPoint& point) { return point.interval.has_value(); };
    for (auto end = series.points.begin(); end != series.points.end();) {
        const auto start = std::find_if(end, series.points.end(), hasInterval);
        end = std::find_if_not(start, series.points.end(), hasInterval);
        if (end - start == 1)
            alone.points.push_back(*start);
        if (end - start < 2)
            continue;
        QVector<double> xs;
        QVector<double> ys;
        for (auto point = start; point != end; ++point) {
            xs.prepend(point->x);
            ys.prepend(point->interval->low);
            xs.append(point->x);
            ys.append(std::min(point->interval->high, ceiling));
        }
        auto* band = new QCPCurve(plot.xAxis, plot.yAxis);
        band->setData(xs, ys);
        band->setPen(Qt::NoPen);
        band->setBrush(fill);
        band->setLayer("grid");
    }
    return alone;
}

void addBars(QCustomPlot& plot, const ChartSeries& series, const QColor& colour, const ChartSpec& spec)
{
    auto* bars = new QCPBars(plot.xAxis, plot.yAxis);
    for (const ChartPoint& point : series.points)
        bars->addData(point.x, point.y);
    bars->setWidth(series.barWidth);
    bars->setBaseValue(spec.y.isLogarithmic() ? spec.yRange().low / 1000 : 0);
    bars->setPen(Qt::NoPen);
    bars->setBrush(withAlpha(colour, 0.75));
}

void addMark(QCustomPlot& plot, const ChartMark& mark, int place, const Theme& theme, const QFont& font)
{
    const QColor colour = theme.series(mark.colour);
    const auto anchor = [&](QCPItemPosition* position, double across) {
        position->setAxisRect(plot.axisRect());
        position->setTypeX(mark.horizontal ? QCPItemPosition::ptAxisRectRatio : QCPItemPosition::ptPlotCoords);
        position->setTypeY(mark.horizontal ? QCPItemPosition::ptPlotCoords : QCPItemPosition::ptAxisRectRatio);
        position->setCoords(mark.horizontal ? QPointF(across, mark.at) : QPointF(mark.at, across));
    };
    auto* line = new QCPItemLine(&plot);
    anchor(line->start, 0);
    anchor(line->end, 1);
    line->setPen(QPen(colour, 1, Qt::DashLine));
    if (mark.label.isEmpty())
        return;
    auto* label = new QCPItemText(&plot);
    // Neighbouring labels take turns on three lines.
    anchor(label->position, mark.horizontal ? 1 - 0.25 * (place % 3) : 0.14 * (place % 3));
    label->setPositionAlignment(mark.horizontal ? Qt::AlignRight | Qt::AlignBottom : Qt::AlignLeft | Qt::AlignTop);
    label->setClipToAxisRect(!mark.horizontal);
    label->setPadding({3, 0, 3, 0});
    label->setBrush(withAlpha(theme.background, 0.75));
    label->setText(mark.label);
    label->setFont(font);
    label->setColor(colour);
}

} // namespace

void fillPlot(QCustomPlot& plot, const ChartSpec& spec, const Theme& theme, const QString& emphasised)
{
    const QFont font = plot.font();
    plot.clearPlottables();
    plot.clearItems();
    plot.setBackground(theme.background);
    styleAxis(*plot.xAxis, spec.x, theme, font);
    styleAxis(*plot.yAxis, spec.y, theme, font);
    const Interval shown = spec.yRange();
    const auto chosen = std::find_if(spec.series.begin(), spec.series.end(), [&](const ChartSeries& series) {
        return !emphasised.isEmpty() && series.name == emphasised;
    });
    const auto fades = [&](const ChartSeries& series) {
        return chosen != spec.series.end() && series.name != emphasised;
    };
    // Faded curves are drawn first, as pale opaque lines without markers. Many translucent ones would add up to a
    // dark patch where they overlap.
    const auto isBackdrop = [&](const ChartSeries& series) {
        return fades(series) && series.kind == SeriesKind::Curve && series.points.size() > 1;
    };
    for (const ChartSeries& series : spec.series) {
        if (isBackdrop(series))
            addLine(plot, series, blend(theme.series(series.colour), theme.background, 0.7), 1);
    }
    // Bands add up where they overlap, and many would hide the lines.
    const double bandAlpha = spec.series.size() > 2 ? 0.07 : 0.13;
    for (const ChartSeries& series : spec.series) {
        if (isBackdrop(series))
            continue;
        const QColor colour = withAlpha(theme.series(series.colour), fades(series) ? 0.16 : 1);
        const SeriesKind kind = series.kind;
        const bool markersOnly = kind == SeriesKind::Scatter || kind == SeriesKind::Dots;
        if (kind == SeriesKind::Spans) {
            addSpans(plot, series, colour);
            continue;
        }
        if (kind == SeriesKind::Bars)
            addBars(plot, series, colour, spec);
        else if (!markersOnly)
            addLine(plot, series, colour);
        const bool hasBands =
            (kind == SeriesKind::Curve || kind == SeriesKind::Trace) && spec.x.scale != AxisScale::Category;
        addErrorBars(plot, hasBands ? addBands(plot, series, withAlpha(colour, bandAlpha), shown) : series,
                     kind == SeriesKind::Bars ? theme.text : colour, shown);
        if (markersOnly || kind == SeriesKind::Curve)
            addMarkers(plot, series, colour, theme);
    }
    int place = 0;
    for (const ChartMark& mark : spec.marks)
        addMark(plot, mark, place++, theme, font);
}

} // namespace twinbench
