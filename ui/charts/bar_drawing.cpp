#include "ui/charts/bar_drawing.h"

#include "models/common/text.h"

#include <QBarSet>
#include <QChart>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QPainter>
#include <QValueAxis>

#include <algorithm>
#include <cmath>
#include <map>

// Qt Charts draws the bars, the grid and the axis line. It has no whiskers and reads labels as markup, so whiskers and
// text are painted over it.

namespace twinbench {
namespace {

/// As a share of a row's height.
constexpr double barThickness = 0.68;
/// Between the plot and the text on either side.
constexpr double barTextGap = 10;
/// Long labels are shortened before the plot gets less than this share of the width.
constexpr double leastPlotShare = 0.28;
constexpr double mostNoteShare = 1.0 / 3;

double drawnValue(const Bar& bar)
{
    return std::isfinite(bar.value) ? std::max(bar.value, 0.0) : 0;
}

double barAxisEnd(const BarSpec& spec)
{
    double farthest = std::max(spec.reference.value_or(0), spec.band ? spec.band->high : 0);
    for (const Bar& bar : spec.bars) {
        // Two trials can give an interval that spans orders of magnitude. Showing all of it would shrink every bar
        // to nothing, so a whisker extends the axis to at most twice its bar.
        const double whiskerEnd = bar.interval ? std::min(bar.interval->high, 2 * drawnValue(bar)) : 0;
        farthest = std::max({farthest, drawnValue(bar), whiskerEnd});
    }
    return 1.04 * (farthest > 0 ? farthest : 1);
}

} // namespace

QColor barColour(const Theme& theme, int colour)
{
    return blend(theme.background, theme.series(colour), 0.85);
}

BarDrawing::BarDrawing(BarSpec spec, const Theme& theme, const QFont& font)
    : m_spec(std::move(spec)), m_theme(theme), m_font(font), m_lineHeight(QFontMetrics(font).height()),
      m_axisEnd(barAxisEnd(m_spec)), m_chart(new QChart)
{
    const QFontMetricsF metrics(font);
    QString group;
    for (Bar& bar : m_spec.bars) {
        m_lineCount += std::exchange(group, bar.group) != bar.group;
        m_lines << m_lineCount++;
        bar.label = oneLine(bar.label);
        bar.note = oneLine(bar.note);
        m_widestLabel = std::max(m_widestLabel, std::ceil(metrics.horizontalAdvance(bar.label)) + 1);
        m_widestNote = std::max(m_widestNote, std::ceil(metrics.horizontalAdvance(bar.note)) + 1);
    }
    m_scene.setItemIndexMethod(QGraphicsScene::NoIndex);
    m_scene.addItem(m_chart);
    fillChart();
}

void BarDrawing::fillChart()
{
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);

    // A set has one colour, so each colour of each part is a set, stacked with zeros in the others' places.
    const qsizetype count = m_lineCount;
    std::map<std::pair<size_t, int>, QList<double>> valuesByColour;
    for (qsizetype index = 0; index < m_lines.size(); ++index) {
        const Bar& bar = m_spec.bars[index];
        const auto parts = bar.parts.empty() ? std::vector{BarPart{{}, bar.colour, drawnValue(bar)}} : bar.parts;
        for (size_t part = 0; part < parts.size(); ++part)
            valuesByColour.try_emplace({part, parts[part].colour}, count, 0.0)
                .first->second[count - 1 - m_lines[index]] = parts[part].value;
    }
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(barThickness);
    for (const auto& [key, values] : valuesByColour) {
        auto* set = new QBarSet({});
        set->append(values);
        set->setBrush(barColour(m_theme, key.second));
        set->setPen(QPen(Qt::transparent, 0));
        series->append(set);
    }
    m_chart->addSeries(series);

    auto* values = new QValueAxis;
    auto* rows = new QValueAxis;
    m_chart->addAxis(values, Qt::AlignBottom);
    m_chart->addAxis(rows, Qt::AlignLeft);
    series->attachAxis(values);
    series->attachAxis(rows);
    rows->setRange(-0.5, static_cast<double>(count) - 0.5);
    rows->hide();
    values->setRange(0, m_axisEnd);
    values->setTickInterval(m_axisEnd);
    values->setTickType(QValueAxis::TicksDynamic);
    values->setLabelsVisible(false);
    values->setLinePenColor(m_theme.hairline);
    values->setGridLineColor(m_theme.hairline);
}

QSize BarDrawing::preferredSize() const
{
    const double label = std::min(m_widestLabel, 34.0 * m_lineHeight);
    const double note = std::min(m_widestNote, 20.0 * m_lineHeight);
    return {qCeil(std::max((label + note + 2 * barTextGap) / (1 - leastPlotShare), note / mostNoteShare)),
            heightWith(m_lineCount > 12 ? m_lineHeight + 5 : 2 * m_lineHeight)};
}

int BarDrawing::minimumHeight() const
{
    return heightWith(m_lineHeight + 1);
}

int BarDrawing::heightWith(int rowHeight) const
{
    // Under the bars there is a line of numbers, and one for the axis's label.
    return m_lineCount * rowHeight + 2 * m_lineHeight + 14;
}

bool BarDrawing::cutsAnInterval() const
{
    return std::any_of(m_spec.bars.begin(), m_spec.bars.end(),
                       [this](const Bar& bar) { return bar.interval && bar.interval->high > m_axisEnd; });
}

void BarDrawing::setGeometry(const QRectF& place)
{
    const double note = std::min(m_widestNote, place.width() * mostNoteShare);
    const double label = std::min(m_widestLabel, place.width() * (1 - leastPlotShare) - note - 2 * barTextGap);
    // With room to spare, the bars stay at the top instead of growing fat.
    const double height = std::min<double>(place.height(), heightWith(m_lineHeight * 9 / 4)) - heightWith(0);
    m_place = place;
    m_plot = {place.left() + label + barTextGap, place.top(),
              std::max(1.0, place.width() - label - note - 2 * barTextGap), std::max(1.0, height)};

    const double mostSteps = std::clamp(m_plot.width() / (3.5 * m_lineHeight), 2.0, 6.0);
    m_tickStep = roundStep({.isDuration = m_spec.isDuration}, m_axisEnd / mostSteps);
    static_cast<QValueAxis*>(m_chart->axes(Qt::Horizontal).first())->setTickInterval(m_tickStep);
    m_chart->setGeometry(place);
    m_chart->setPlotArea(m_plot.translated(-place.topLeft()));
    // Qt Charts would wait for the event loop, and an export paints at once.
    m_chart->layout()->invalidate();
    m_chart->layout()->activate();
}

double BarDrawing::lineMiddle(int line) const
{
    return m_plot.top() + m_plot.height() * (line + 0.5) / m_lineCount;
}

QRectF BarDrawing::barRect(int index) const
{
    const double thickness = m_plot.height() / m_lineCount * barThickness;
    return {m_plot.left(), lineMiddle(m_lines.at(index)) - thickness / 2,
            positionOf(drawnValue(m_spec.bars.at(index))) - m_plot.left(), thickness};
}

QList<PictureSpot> BarDrawing::spots() const
{
    QList<PictureSpot> spots;
    for (int index = 0; index < m_lines.size(); ++index)
        spots << PictureSpot{barRect(index), m_spec.bars[index].tip, m_spec.bars[index].payload};
    return spots;
}

double BarDrawing::positionOf(double value) const
{
    return m_plot.left() + m_plot.width() * std::clamp(value / m_axisEnd, 0.0, 1.0);
}

void BarDrawing::paint(QPainter& painter)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    m_scene.render(&painter, m_place, m_place);
    paintReference(painter);
    paintWhiskers(painter);
    paintText(painter);
    paintAxis(painter);
    painter.restore();
}

void BarDrawing::paintReference(QPainter& painter) const
{
    if (m_spec.band) {
        QColor shade = m_theme.text;
        shade.setAlpha(22);
        painter.fillRect(QRectF(QPointF(positionOf(m_spec.band->low), m_plot.top()),
                                QPointF(positionOf(m_spec.band->high), m_plot.bottom())),
                         shade);
    }
    if (m_spec.reference) {
        const double x = positionOf(*m_spec.reference);
        painter.setPen(QPen(m_theme.mutedText, 1, Qt::DashLine));
        painter.drawLine(QLineF(x, m_plot.top(), x, m_plot.bottom()));
    }
}

void BarDrawing::paintWhiskers(QPainter& painter) const
{
    painter.setPen(QPen(m_theme.text, 1.2));
    for (int index = 0; index < std::ssize(m_spec.bars); ++index) {
        const std::optional<Interval>& interval = m_spec.bars[index].interval;
        if (!interval)
            continue;
        const double y = barRect(index).center().y();
        painter.drawLine(QLineF(positionOf(interval->low), y, positionOf(interval->high), y));
        for (const double end : {interval->low, interval->high}) {
            if (end <= m_axisEnd)
                painter.drawLine(QLineF(positionOf(end), y - 4, positionOf(end), y + 4));
        }
    }
}

void BarDrawing::paintText(QPainter& painter) const
{
    const auto write = [&](double left, double right, double middle, Qt::Alignment alignment, const QString& words) {
        const QRectF box(left, middle - m_lineHeight / 2.0, right - left, m_lineHeight);
        painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextDontClip,
                         QFontMetricsF(painter.font()).elidedText(words, Qt::ElideMiddle, box.width()));
    };
    QFont headingFont = m_font;
    headingFont.setBold(true);
    painter.setPen(m_theme.text);
    for (int index = 0; index < std::ssize(m_spec.bars); ++index) {
        const Bar& bar = m_spec.bars[index];
        if (m_lines[index] > m_lines.value(index - 1, -1) + 1) {
            const double y = lineMiddle(m_lines[index] - 1);
            painter.setFont(headingFont);
            const double width = QFontMetricsF(headingFont).horizontalAdvance(oneLine(bar.group));
            painter.fillRect(
                QRectF(m_place.left(), y - m_lineHeight / 2.0, std::min(width + 4, m_place.width()), m_lineHeight),
                m_theme.background);
            write(m_place.left(), m_place.right(), y, Qt::AlignLeft, oneLine(bar.group));
        }
        const double y = lineMiddle(m_lines[index]);
        painter.setFont(m_font);
        write(m_place.left(), m_plot.left() - barTextGap, y, Qt::AlignRight, bar.label);
        // Beside a reference line, notes at the bars' ends would lie across it.
        const double end = m_spec.reference
                               ? m_plot.right()
                               : positionOf(std::max(drawnValue(bar), bar.interval ? bar.interval->high : 0));
        write(end + (m_spec.reference ? barTextGap : barTextGap / 2), m_place.right(), y, Qt::AlignLeft, bar.note);
    }
}

void BarDrawing::paintAxis(QPainter& painter) const
{
    painter.setFont(m_font);
    painter.setPen(m_theme.mutedText);
    const auto writeCentred = [&](double x, double top, const QString& words) {
        painter.drawText(QRectF(x, top, 0, m_lineHeight), Qt::AlignCenter | Qt::TextDontClip, words);
    };
    for (int tick = 0; tick * m_tickStep <= m_axisEnd; ++tick)
        writeCentred(positionOf(tick * m_tickStep), m_plot.bottom() + 7,
                     axisText({.isDuration = m_spec.isDuration}, tick * m_tickStep));
    // The axis's label is centred under the plot, and moves aside only as far as it must to stay whole.
    const QFontMetricsF metrics(painter.font());
    const QString label = metrics.elidedText(oneLine(m_spec.axisLabel), Qt::ElideMiddle, m_place.width());
    const double half = metrics.horizontalAdvance(label) / 2;
    writeCentred(std::max(m_place.left() + half, std::min(m_plot.center().x(), m_place.right() - half)),
                 m_plot.bottom() + m_lineHeight + 12, label);
}

} // namespace twinbench
