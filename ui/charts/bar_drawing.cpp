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

// Qt Charts draws the bars, the grid and the axis. It has no whiskers and reads labels as markup, so whiskers and
// text are painted over it.

namespace twinbench {
namespace {

/// As a share of a row's height.
constexpr double barThickness = 0.62;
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

/// The smallest round number that divides the range into at most `mostSteps`.
double roundBarStep(double range, double mostSteps)
{
    const double decade = std::pow(10, std::floor(std::log10(range / mostSteps)));
    const double digit = range / mostSteps / decade;
    return decade * (digit > 5 ? 10 : digit > 2.5 ? 5 : digit > 2 ? 2.5 : digit > 1 ? 2 : 1);
}

} // namespace

BarDrawing::BarDrawing(BarSpec spec, const Theme& theme, const QFont& font)
    : m_spec(std::move(spec)), m_theme(theme), m_font(font), m_lineHeight(QFontMetrics(font).height()),
      m_axisEnd(barAxisEnd(m_spec)), m_chart(new QChart)
{
    const QFontMetricsF metrics(font);
    for (Bar& bar : m_spec.bars) {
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

    // A set has one colour, so each colour is a set, stacked with zeros in the others' places.
    const qsizetype count = std::ssize(m_spec.bars);
    std::map<int, QList<double>> valuesByColour;
    for (qsizetype index = 0; index < count; ++index) {
        const Bar& bar = m_spec.bars[index];
        valuesByColour.try_emplace(bar.colour, count, 0.0).first->second[count - 1 - index] = drawnValue(bar);
    }
    auto* series = new QHorizontalStackedBarSeries;
    series->setBarWidth(barThickness);
    for (const auto& [colour, values] : valuesByColour) {
        auto* set = new QBarSet({});
        set->append(values);
        set->setBrush(blend(m_theme.background, m_theme.series(colour), 0.72));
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
    values->setLabelFormat("%g");
    values->setTruncateLabels(false);
    values->setLabelsFont(scaledFont(m_font, 0.9));
    values->setLabelsColor(m_theme.mutedText);
    values->setLinePenColor(m_theme.hairline);
    values->setGridLineColor(m_theme.hairline);
}

QSize BarDrawing::preferredSize() const
{
    const double label = std::min(m_widestLabel, 34.0 * m_lineHeight);
    const double note = std::min(m_widestNote, 20.0 * m_lineHeight);
    return {qCeil(std::max((label + note + 2 * barTextGap) / (1 - leastPlotShare), note / mostNoteShare)),
            heightWith(m_lineHeight + 8)};
}

int BarDrawing::minimumHeight() const
{
    return heightWith(m_lineHeight + 1);
}

int BarDrawing::heightWith(int rowHeight) const
{
    // Under the bars there is a line of numbers, and one for the axis's label.
    return static_cast<int>(m_spec.bars.size()) * rowHeight + 2 * m_lineHeight + 14;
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

    const double mostSteps = std::clamp(m_plot.width() / (3 * m_lineHeight), 2.0, 5.0);
    static_cast<QValueAxis*>(m_chart->axes(Qt::Horizontal).first())
        ->setTickInterval(roundBarStep(m_axisEnd, mostSteps));
    m_chart->setGeometry(place);
    m_chart->setPlotArea(m_plot.translated(-place.topLeft()));
    // Qt Charts would wait for the event loop, and an export paints at once.
    m_chart->layout()->invalidate();
    m_chart->layout()->activate();
}

QRectF BarDrawing::barRect(int index) const
{
    const double rowHeight = m_plot.height() / static_cast<double>(m_spec.bars.size());
    return {m_plot.left(), m_plot.top() + rowHeight * (index + (1 - barThickness) / 2),
            positionOf(drawnValue(m_spec.bars.at(index))) - m_plot.left(), rowHeight * barThickness};
}

int BarDrawing::barAt(double y) const
{
    if (y < m_plot.top() || y >= m_plot.bottom())
        return -1;
    return static_cast<int>((y - m_plot.top()) / m_plot.height() * static_cast<double>(m_spec.bars.size()));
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
    painter.setFont(m_font);
    painter.setPen(m_theme.text);
    for (int index = 0; index < std::ssize(m_spec.bars); ++index) {
        const double y = barRect(index).center().y();
        write(m_place.left(), m_plot.left() - barTextGap, y, Qt::AlignRight, m_spec.bars[index].label);
        write(m_plot.right() + barTextGap, m_place.right(), y, Qt::AlignLeft, m_spec.bars[index].note);
    }

    // The axis's label is centred under the plot, and moves aside only as far as it must to stay whole.
    painter.setFont(scaledFont(m_font, 0.9));
    painter.setPen(m_theme.mutedText);
    const QString label = oneLine(m_spec.axisLabel);
    const double width = std::min(QFontMetricsF(painter.font()).horizontalAdvance(label) + 2, m_place.width());
    const double left = std::max(m_place.left(), std::min(m_plot.center().x() - width / 2, m_place.right() - width));
    write(left, left + width, m_plot.bottom() + 1.5 * m_lineHeight + 12, Qt::AlignHCenter, label);
}

} // namespace twinbench
