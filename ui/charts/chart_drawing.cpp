#include "ui/charts/chart_drawing.h"

#include "models/common/text.h"
#include "models/library/short_name.h"
#include "ui/charts/plot_drawing.h"

#include <qcustomplot.h>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr int endLabelGap = 8;
constexpr int unclipped = Qt::TextDontClip | Qt::TextSingleLine;

bool isLine(const ChartSeries& series)
{
    return series.kind == SeriesKind::Curve || series.kind == SeriesKind::Trace;
}

const ChartPoint* lastDrawnPoint(const ChartSeries& series)
{
    const auto last = std::find_if(series.points.rbegin(), series.points.rend(),
                                   [](const ChartPoint& point) { return std::isfinite(point.y); });
    return last == series.points.rend() ? nullptr : &*last;
}

/// An unnamed line of the same colour that sets out from a line's last point, such as its prediction, prolongs it.
const ChartPoint* endOfLine(const ChartSeries& line, const ChartSpec& spec)
{
    const ChartPoint* last = lastDrawnPoint(line);
    for (const ChartSeries& other : spec.series) {
        const auto isLast = [&](const ChartPoint& point) { return point.x == last->x && point.y == last->y; };
        if (last && other.name.isEmpty() && isLine(other) && other.colour == line.colour &&
            std::ranges::any_of(other.points, isLast))
            return lastDrawnPoint(other);
    }
    return last;
}

/// Keeps lines from running through a label.
void paintBacking(QPainter& painter, const QRectF& label, const Theme& theme)
{
    QColor backing = theme.background;
    backing.setAlpha(210);
    painter.fillRect(label.adjusted(-1, 0, 1, 0), backing);
}

bool touchesAny(const QRectF& box, const QList<QRectF>& others)
{
    return std::ranges::any_of(others, [&](const QRectF& other) { return other.intersects(box); });
}

/// From 0 at the low end of the axis to 1 at the high end.
double shareAlong(const ChartAxis& axis, const Interval& range, double value)
{
    return axis.isLogarithmic() ? std::log(value / range.low) / std::log(range.high / range.low)
                                : (value - range.low) / (range.high - range.low);
}

/// Moves ascending positions as little as it can, so that they lie `gap` apart and within the limits.
void spreadApart(std::vector<double>& positions, double gap, Interval limits)
{
    struct Run {
        double start;
        size_t count;
    };
    std::vector<Run> runs;
    const auto length = [&](const Run& run) { return gap * static_cast<double>(run.count); };
    for (const double position : positions) {
        Run run{std::clamp(position, limits.low, limits.high), 1};
        while (!runs.empty() && runs.back().start + length(runs.back()) > run.start) {
            const Run before = runs.back();
            runs.pop_back();
            const double overlap = before.start + length(before) - run.start;
            run = {before.start -
                       overlap * static_cast<double>(run.count) / static_cast<double>(before.count + run.count),
                   before.count + run.count};
            run.start = std::max(limits.low, std::min(run.start, limits.high - length(run) + gap));
        }
        runs.push_back(run);
    }
    positions.clear();
    for (const Run& run : runs) {
        for (size_t index = 0; index < run.count; ++index)
            positions.push_back(run.start + gap * static_cast<double>(index));
    }
}

QString axisTitle(const ChartAxis& axis)
{
    const QString title = oneLine(axis.label);
    return axis.scale == AxisScale::Log && !title.isEmpty() ? title + ", log scale" : title;
}

QFont resized(QFont font, double factor)
{
    font.setPixelSize(qRound(QFontInfo(font).pixelSize() * factor));
    return font;
}

} // namespace

QPointF ChartDrawing::Panel::positionOf(const ChartPoint& point) const
{
    return {plot.left() + plot.width() * shareAlong(spec.x, x, point.x),
            plot.bottom() - plot.height() * shareAlong(spec.y, y, point.y)};
}

ChartDrawing::ChartDrawing(const ChartSpec& spec, const Theme& theme, const QFont& font)
    : m_theme(theme), m_font(font), m_labelFont(resized(font, spec.panels.size() > 1 ? 0.87 : 0.94)),
      m_lineHeight(QFontMetrics(font).height()), m_xTitle(axisTitle(spec.x)), m_yTitle(axisTitle(spec.y))
{
    for (int index = 0; index < std::max<qsizetype>(1, spec.panels.size()); ++index) {
        Panel& panel = m_panels.emplace_back(Panel{spec.panel(index)});
        ChartSpec& part = panel.spec;
        panel.x = spec.xRange();
        panel.y = spec.panelsShareY ? spec.yRange() : part.yRange();
        // Qt's SVG writer ignores clipping, so whatever reaches beyond the axes has to be cut off here.
        for (ChartSeries& series : part.series) {
            series.name = oneLine(series.name);
            for (ChartPoint& point : series.points) {
                if (!point.interval || series.kind == SeriesKind::Spans)
                    continue;
                const Interval cut{std::max(point.interval->low, panel.y.low),
                                   std::min(point.interval->high, panel.y.high)};
                m_cutsAnInterval |= std::exchange(*point.interval, cut) != cut;
            }
        }
        for (ChartAxis* axis : {&part.x, &part.y}) {
            axis->label.clear();
            for (QString& name : axis->categories)
                name = oneLine(name);
        }
        for (ChartMark& mark : part.marks)
            mark.label = oneLine(mark.label);
    }
}

int ChartDrawing::preferredHeight(int width) const
{
    const auto count = static_cast<int>(m_panels.size());
    if (count == 1)
        return width / 2;
    const int columns = count == 4 ? 2 : std::clamp(width / (15 * m_lineHeight), 1, count);
    return (count + columns - 1) / columns * std::min(width / columns, (count == 2 ? 23 : 15) * m_lineHeight) +
           axisTitleMargins().bottom();
}

int ChartDrawing::minimumHeight(int width) const
{
    const int columns = std::max(1, width / (10 * m_lineHeight));
    return (static_cast<int>(m_panels.size()) + columns - 1) / columns * 8 * m_lineHeight + axisTitleMargins().bottom();
}

QMargins ChartDrawing::axisTitleMargins() const
{
    return {m_yTitle.isEmpty() ? 0 : m_lineHeight + 2, 0, 0, m_xTitle.isEmpty() ? 0 : m_lineHeight};
}

QSize ChartDrawing::arrangement(QSize size) const
{
    constexpr double bestAspect = 1.2;
    const auto count = static_cast<int>(m_panels.size());
    QSize best;
    double bestSide = -1;
    for (int columns = 1; columns <= count; ++columns) {
        const int rows = (count + columns - 1) / columns;
        const double side = std::min(size.width() / bestAspect / columns, static_cast<double>(size.height()) / rows);
        if (std::exchange(bestSide, std::max(bestSide, side)) < side)
            best = {columns, rows};
    }
    return best;
}

int ChartDrawing::widestEndLabel() const
{
    const QFontMetrics metrics(m_labelFont);
    int widest = 0;
    for (const Panel& panel : m_panels) {
        for (const QString& name : panel.spec.seriesNames())
            widest = std::max(widest, metrics.horizontalAdvance(name));
    }
    return widest;
}

int ChartDrawing::widestTickLabel() const
{
    const QFontMetrics metrics(m_labelFont);
    int widest = 0;
    for (const Panel& panel : m_panels) {
        const ChartAxis& axis = panel.spec.y;
        // The ticks depend on the room, so the finest that can occur stand in for them.
        std::vector<double> ticks = axis.isLogarithmic() ? logTicks(axis, panel.y, 40) : std::vector<double>();
        const double step = axis.scale == AxisScale::Category ? 1 : roundStep(axis, (panel.y.high - panel.y.low) / 10);
        for (double count = std::ceil(panel.y.low / step); count * step <= panel.y.high && ticks.size() < 200; ++count)
            ticks.push_back(count * step);
        for (const double tick : ticks)
            widest = std::max(widest, metrics.horizontalAdvance(axisText(axis, tick)));
    }
    return std::min(widest, 220);
}

bool ChartDrawing::canLabelEnds(QSize size) const
{
    const QSize grid = arrangement(size.shrunkBy(axisTitleMargins()));
    const int plotHeight = size.height() / grid.height() - headingHeight() - 2 * m_lineHeight;
    for (const Panel& panel : m_panels) {
        const std::vector<ChartSeries>& series = panel.spec.series;
        const auto isNamed = [](const ChartSeries& one) { return !one.name.isEmpty() && !one.points.empty(); };
        const auto named = std::count_if(series.begin(), series.end(), isNamed);
        if (named > panel.spec.seriesNames().size() || named * m_labelFont.pixelSize() > plotHeight ||
            std::any_of(series.begin(), series.end(),
                        [&](const ChartSeries& one) { return isNamed(one) && !isLine(one); }))
            return false;
    }
    return widestEndLabel() <= size.width() / grid.width() / 3;
}

bool ChartDrawing::slantsCategories(int plotWidth) const
{
    const QFontMetrics metrics(m_labelFont);
    const QStringList& names = m_panels.front().spec.x.categories;
    return std::any_of(names.begin(), names.end(), [&](const QString& name) {
        return (metrics.horizontalAdvance(name) + 8) * names.size() > plotWidth;
    });
}

void ChartDrawing::setGeometry(const QRect& place, bool labelsEnds)
{
    m_place = place;
    m_labelsEnds = labelsEnds;
    const QRect inner = place - axisTitleMargins();
    const QSize grid = arrangement(inner.size());
    const QSize each(inner.width() / grid.width(), inner.height() / grid.height());
    QMargins margins(widestTickLabel() + 9, 6, labelsEnds ? std::max(12, widestEndLabel() + endLabelGap) : 12,
                     m_lineHeight + 8);
    if (slantsCategories(each.width() - margins.left() - margins.right()))
        margins.setBottom(std::min(5 * m_lineHeight, each.height() / 3));
    for (int index = 0; index < std::ssize(m_panels); ++index) {
        const QPoint corner(index % grid.width() * each.width(), index / grid.width() * each.height());
        m_panels[index].place = QRect(inner.topLeft() + corner, each).adjusted(0, headingHeight(), 0, 0);
        m_panels[index].plot = m_panels[index].place - margins;
    }
}

QList<PictureSpot> ChartDrawing::spots() const
{
    QList<PictureSpot> spots;
    for (const Panel& panel : m_panels) {
        for (const ChartSeries& series : panel.spec.series) {
            for (const ChartPoint& point : series.points) {
                if (!point.tip.isEmpty())
                    spots << PictureSpot{{panel.positionOf(point), QSizeF(0, 0)},
                                         point.tip,
                                         series.kind == SeriesKind::Dots && series.name.isEmpty() ? QVariant()
                                                                                                  : point.payload};
            }
        }
    }
    return spots;
}

void ChartDrawing::paint(QCPPainter& painter) const
{
    QCustomPlot plot;
    plot.setFont(m_labelFont);
    plot.setAntialiasedElements(QCP::aeAll);
    plot.axisRect()->setAutoMargins(QCP::msNone);
    QFont headingFont = m_font;
    headingFont.setBold(true);
    for (const Panel& panel : m_panels) {
        paintPlot(painter, plot, panel);
        painter.setFont(headingFont);
        painter.setPen(m_theme.text);
        if (m_panels.size() > 1)
            paintHeading(painter, panel);
        painter.setFont(m_labelFont);
        if (m_labelsEnds)
            paintEndLabels(painter, panel);
        paintPointLabels(painter, panel);
    }
    paintAxisTitles(painter);
}

void ChartDrawing::paintHeading(QPainter& painter, const Panel& panel) const
{
    QStringList titles;
    for (const Panel& each : m_panels)
        titles << oneLine(each.spec.title);
    const QFontMetrics metrics(painter.font());
    const int room = panel.place.width() - endLabelGap;
    const auto fits = [&](const QString& words) { return metrics.horizontalAdvance(words) <= room; };
    const QString title =
        metrics.elidedText(shortNameAmong(oneLine(panel.spec.title), titles, fits), Qt::ElideMiddle, room);
    // It starts above the plot, and moves left only as far as it must.
    const int left = std::min(panel.plot.left(), panel.place.left() + room - metrics.horizontalAdvance(title));
    painter.drawText(QRect(left, panel.place.top() - headingHeight(), room, headingHeight()),
                     Qt::AlignBottom | unclipped, title);
}

void ChartDrawing::paintPlot(QCPPainter& painter, QCustomPlot& plot, const Panel& panel) const
{
    fillPlot(plot, panel.spec, m_theme, {});
    plot.setBackground(QBrush());
    plot.xAxis->setRange(panel.x.low, panel.x.high);
    plot.yAxis->setRange(panel.y.low, panel.y.high);
    const QRect inside = panel.plot.translated(-panel.place.topLeft());
    plot.axisRect()->setMargins({inside.left(), inside.top(), panel.place.right() - panel.plot.right(),
                                 panel.place.bottom() - panel.plot.bottom()});
    // Names that would not fit side by side are slanted, not cut.
    if (slantsCategories(panel.plot.width())) {
        const QStringList& names = panel.spec.x.categories;
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        for (qsizetype index = 0; index < names.size();
             index += 1 + names.size() * m_lineHeight / std::max(1, panel.plot.width()))
            ticker->addTick(static_cast<double>(index),
                            QFontMetrics(m_labelFont)
                                .elidedText(names[index], Qt::ElideMiddle, panel.place.bottom() - panel.plot.bottom()));
        plot.xAxis->setTicker(ticker);
        plot.xAxis->setTickLabelRotation(-60);
    }
    for (int index = 0; index < plot.plottableCount(); ++index) {
        if (auto* bars = qobject_cast<QCPBars*>(plot.plottable(index)))
            bars->setBaseValue(std::max(bars->baseValue(), panel.y.low));
    }
    painter.save();
    painter.translate(panel.place.topLeft());
    // Tick labels are fitted to the length of the axis, which is known only after a layout.
    plot.setViewport({{}, panel.place.size()});
    plot.plotLayout()->update(QCPLayoutElement::upLayout);
    plot.toPainter(&painter, panel.place.width(), panel.place.height());
    painter.restore();
}

QList<ChartDrawing::EndLabel> ChartDrawing::endLabelsOf(const Panel& panel, bool inOneColumn) const
{
    // Labels at one x keep clear of each other.
    std::map<double, QList<EndLabel>> columns;
    for (const ChartSeries& series : panel.spec.series) {
        if (const ChartPoint* last = series.name.isEmpty() ? nullptr : endOfLine(series, panel.spec)) {
            const QPointF end = panel.positionOf(*last);
            columns[inOneColumn ? panel.plot.right() : end.x()] << EndLabel{&series, end};
        }
    }
    const double height = m_labelFont.pixelSize();
    QList<EndLabel> placed;
    for (auto& [x, labels] : columns) {
        std::stable_sort(labels.begin(), labels.end(), [](auto& a, auto& b) { return a.end.y() < b.end.y(); });
        std::vector<double> middles;
        for (const EndLabel& label : std::as_const(labels))
            middles.push_back(label.end.y());
        spreadApart(middles, height, {panel.plot.top() + height / 2, panel.plot.bottom() - height / 2});
        for (qsizetype index = 0; index < labels.size(); ++index) {
            labels[index].box = {x + endLabelGap, middles[index] - height / 2,
                                 QFontMetricsF(m_labelFont).horizontalAdvance(labels[index].series->name), height};
        }
        placed << labels;
    }
    return placed;
}

void ChartDrawing::paintEndLabels(QPainter& painter, const Panel& panel) const
{
    const QList<EndLabel> beside = endLabelsOf(panel, false);
    const bool collide = std::ranges::any_of(beside, [&](const EndLabel& one) {
        return std::ranges::any_of(beside, [&](const EndLabel& other) {
            return one.box.left() != other.box.left() && one.box.intersects(other.box);
        });
    });
    const QList<EndLabel> labels = collide ? endLabelsOf(panel, true) : beside;
    // A backing would cover the underscores of the label above it, so all come first.
    for (const EndLabel& label : labels)
        paintBacking(painter, label.box, m_theme);
    for (const EndLabel& label : labels) {
        const QColor colour = m_theme.series(label.series->colour);
        if (collide) {
            painter.setPen(QPen(blend(colour, m_theme.background, 0.5), 0.7, Qt::DotLine));
            painter.drawLine(label.end, QPointF(label.box.left() - 2, label.box.center().y()));
        }
        painter.setPen(blend(colour, m_theme.text, 0.2));
        painter.drawText(label.box, Qt::AlignVCenter | unclipped, label.series->name);
    }
}

void ChartDrawing::paintPointLabels(QPainter& painter, const Panel& panel) const
{
    QList<QRectF> taken;
    QList<std::pair<QPointF, QString>> labels;
    for (const ChartSeries& series : panel.spec.series) {
        for (const ChartPoint& point : series.points) {
            if (point.label.isEmpty())
                continue;
            labels.append({panel.positionOf(point), oneLine(point.label, 60)});
            taken << QRectF(labels.last().first - QPointF(4, 4), QSizeF(8, 8));
        }
    }
    if (labels.isEmpty())
        return;
    for (const EndLabel& label : m_labelsEnds ? endLabelsOf(panel, false) : QList<EndLabel>())
        taken << label.box;
    const QList<QRectF> lines = stretchesOfCurves(panel);
    painter.setPen(m_theme.text);
    const QRectF room = QRectF(panel.plot).adjusted(0, -6, panel.place.right() - panel.plot.right(), 0);
    for (const auto& [at, words] : std::as_const(labels)) {
        const QSizeF size(QFontMetricsF(m_labelFont).horizontalAdvance(words), m_labelFont.pixelSize());
        const double left = -size.width() - 7;
        const double up = -size.height() - 4;
        QList<QRectF> free;
        for (const QPointF offset : {QPointF(7, -size.height() / 2),
                                     {left, -size.height() / 2},
                                     {-size.width() / 2, up - 1},
                                     {-size.width() / 2, 5},
                                     {5, up},
                                     {5, 4},
                                     {left + 2, up},
                                     {left + 2, 4},
                                     {left + 2, size.height()},
                                     {left, up - size.height()},
                                     {7, size.height() + 4}}) {
            if (const QRectF box(at + offset, size); room.contains(box) && !touchesAny(box, taken))
                free << box;
        }
        // A label that has no free place is left out: the tooltip and the legend still name its point.
        if (free.isEmpty())
            continue;
        const auto clear = std::ranges::find_if(free, [&](const QRectF& box) { return !touchesAny(box, lines); });
        taken << (clear == free.end() ? free.first() : *clear);
        paintBacking(painter, taken.last(), m_theme);
        painter.drawText(taken.last(), Qt::AlignVCenter | unclipped, words);
    }
}

QList<QRectF> ChartDrawing::stretchesOfCurves(const Panel& panel)
{
    constexpr double longest = 6;
    QList<QRectF> stretches;
    for (const ChartSeries& series : panel.spec.series) {
        for (size_t index = 1; series.kind == SeriesKind::Curve && index < series.points.size(); ++index) {
            const QLineF line(panel.positionOf(series.points[index - 1]), panel.positionOf(series.points[index]));
            const int count =
                std::isfinite(line.length()) ? 1 + static_cast<int>(std::min(line.length(), 1e4) / longest) : 0;
            for (int part = 0; part < count; ++part) {
                const QRectF box(line.pointAt(1.0 * part / count), line.pointAt((part + 1.0) / count));
                stretches << box.normalized().adjusted(-1, -1, 1, 1);
            }
        }
    }
    return stretches;
}

void ChartDrawing::paintAxisTitles(QPainter& painter) const
{
    QRect plots;
    for (const Panel& panel : m_panels)
        plots |= panel.plot;
    const QFontMetrics metrics(m_labelFont);
    painter.setFont(m_labelFont);
    painter.setPen(m_theme.mutedText);
    painter.drawText(QRect(plots.left(), m_place.bottom() + 1 - m_lineHeight, plots.width(), m_lineHeight),
                     Qt::AlignCenter | unclipped, metrics.elidedText(m_xTitle, Qt::ElideRight, m_place.width()));
    painter.save();
    painter.translate(m_place.left(), plots.bottom());
    painter.rotate(-90);
    painter.drawText(QRect(0, 0, plots.height(), m_lineHeight), Qt::AlignCenter | unclipped,
                     metrics.elidedText(m_yTitle, Qt::ElideRight, m_place.height() + m_lineHeight));
    painter.restore();
}

} // namespace twinbench
