#include "ui/charts/bar_chart.h"

#include "ui/common/export_event.h"
#include "ui/common/theme.h"

#include <QAction>
#include <QBarSet>
#include <QChartView>
#include <QGraphicsLayout>
#include <QHelpEvent>
#include <QHorizontalStackedBarSeries>
#include <QToolTip>
#include <QValueAxis>

#include <cmath>
#include <map>

namespace twinbench {
namespace {

constexpr double barThickness = 0.62;
constexpr int barPadding = 12;

double drawnValue(const Bar& bar)
{
    return std::isfinite(bar.value) ? std::max(bar.value, 0.0) : 0;
}

double farthestBarValue(const BarSpec& spec)
{
    double farthest = std::max(spec.reference.value_or(0), spec.band ? spec.band->high : 0);
    for (const Bar& bar : spec.bars) {
        // Two trials can give an interval of many decades, which must not flatten every bar.
        const double reach = bar.interval ? std::min(bar.interval->high, 2 * drawnValue(bar)) : 0;
        farthest = std::max({farthest, drawnValue(bar), reach});
    }
    return farthest > 0 ? farthest : 1;
}

double roundBarStep(double range)
{
    const double decade = std::pow(10, std::floor(std::log10(range / 5)));
    const double digit = range / 5 / decade;
    return decade * (digit > 5 ? 10 : digit > 2.5 ? 5 : digit > 2 ? 2.5 : digit > 1 ? 2 : 1);
}

} // namespace

/// Qt Charts reads labels as markup and has no whiskers, so words and whiskers are painted over it.
class BarChart::Canvas : public QChartView {
public:
    explicit Canvas(BarChart* owner) : QChartView(owner), m_owner(owner) {}

protected:
    void drawForeground(QPainter* painter, const QRectF&) override { m_owner->paintOverBars(*painter); }

private:
    BarChart* m_owner;
};

BarChart::BarChart(QWidget* parent) : QWidget(parent), m_canvas(new Canvas(this)), m_chart(m_canvas->chart())
{
    m_canvas->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_canvas->setFocusPolicy(Qt::NoFocus);
    m_canvas->setFrameShape(QFrame::NoFrame);
    m_canvas->setRenderHint(QPainter::Antialiasing);
    m_canvas->setViewportUpdateMode(QGraphicsView::FullViewportUpdate);
    m_chart->legend()->hide();
    m_chart->setBackgroundRoundness(0);
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy Chart", this, [this] { requestChartCopy(this, exportSpec()); });
    addAction("Export…", this, [this] { requestExport(this, exportSpec()); });
    rebuild();
}

void BarChart::setSpec(BarSpec spec)
{
    if (spec == m_spec)
        return;
    m_spec = std::move(spec);
    QStringList spoken;
    for (const Bar& bar : m_spec.bars)
        spoken << bar.label + ": " + bar.note;
    setAccessibleName(m_spec.title);
    setAccessibleDescription(spoken.join("; "));
    rebuild();
    updateGeometry();
}

QRectF BarChart::barRect(int index) const
{
    const QRectF plot = m_chart->plotArea();
    const double pitch = plot.height() / static_cast<double>(m_spec.bars.size());
    return {plot.left(), plot.top() + pitch * (index + (1 - barThickness) / 2),
            positionOf(drawnValue(m_spec.bars.at(index))) - plot.left(), pitch * barThickness};
}

QSize BarChart::sizeHint() const
{
    const int line = fontMetrics().height();
    return {480, 5 * line + std::max(1, static_cast<int>(m_spec.bars.size())) * (line + 8)};
}

bool BarChart::event(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        rebuild();
    } else if (event->type() == QEvent::Resize) {
        m_canvas->resize(size());
        fitMargins();
    } else if (event->type() == QEvent::MouseButtonPress) {
        if (const int index = barAt(static_cast<QMouseEvent*>(event)->position()); index >= 0)
            emit barClicked(index);
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const int index = barAt(help->pos());
        const Bar bar = index < 0 ? Bar() : m_spec.bars[index];
        QToolTip::showText(help->globalPos(),
                           plainTip(bar.tip.isEmpty() ? (bar.label + '\n' + bar.note).trimmed() : bar.tip), this);
        return true;
    }
    return QWidget::event(event);
}

void BarChart::rebuild()
{
    const Theme theme(palette());
    m_chart->setBackgroundBrush(theme.background);
    m_chart->removeAllSeries();
    for (QAbstractAxis* axis : m_chart->axes()) {
        m_chart->removeAxis(axis);
        delete axis;
    }
    for (QAction* action : actions())
        action->setEnabled(!m_spec.bars.empty());
    m_canvas->viewport()->update();
    if (m_spec.bars.empty())
        return;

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
        set->setBrush(blend(theme.background, theme.series(colour), 0.72));
        set->setPen(QPen(Qt::transparent, 0));
        series->append(set);
    }
    m_chart->addSeries(series);

    m_axisEnd = farthestBarValue(m_spec) * 1.04;
    auto* values = new QValueAxis;
    auto* places = new QValueAxis;
    m_chart->addAxis(values, Qt::AlignBottom);
    m_chart->addAxis(places, Qt::AlignLeft);
    series->attachAxis(values);
    series->attachAxis(places);
    places->setRange(-0.5, static_cast<double>(count) - 0.5);
    places->hide();
    values->setRange(0, m_axisEnd);
    values->setTickInterval(roundBarStep(m_axisEnd));
    values->setTickType(QValueAxis::TicksDynamic);
    values->setLabelFormat("%g");
    values->setTruncateLabels(false);
    values->setLabelsFont(scaledFont(font(), 0.9));
    values->setLabelsColor(theme.mutedText);
    values->setLinePenColor(theme.hairline);
    values->setGridLineColor(theme.hairline);
    fitMargins();
}

void BarChart::fitMargins()
{
    int label = 0;
    int note = 0;
    for (const Bar& bar : m_spec.bars) {
        label = std::max(label, fontMetrics().horizontalAdvance(bar.label));
        note = std::max(note, fontMetrics().horizontalAdvance(bar.note));
    }
    // With room to spare, the bars stay at the top instead of growing fat.
    const int line = fontMetrics().height();
    const int spare = std::max(0, height() - sizeHint().height() - static_cast<int>(m_spec.bars.size()) * line / 2);
    m_chart->setMargins({std::min(label, width() * 2 / 5) + 2 * barPadding,
                         m_spec.title.isEmpty() ? line / 2 : 2 * line, std::min(note, width() / 3) + 2 * barPadding,
                         line + 4 + spare});
}

void BarChart::paintOverBars(QPainter& painter) const
{
    const Theme theme(palette());
    const auto write = [&](QRectF place, int alignment, const QString& words, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(place, alignment | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(words.simplified(), Qt::ElideMiddle, qCeil(place.width())));
    };
    const double line = fontMetrics().height();
    painter.setFont(scaledFont(font(), 0.95, QFont::DemiBold));
    write({barPadding, 8, width() - 2.0 * barPadding, line}, Qt::AlignLeft, m_spec.title, theme.text);
    painter.setFont(font());
    if (m_spec.bars.empty()) {
        painter.setPen(theme.mutedText);
        painter.drawText(rect().adjusted(barPadding, 0, -barPadding, 0), Qt::AlignCenter | Qt::TextWordWrap,
                         m_spec.emptyHint);
        return;
    }
    const QRectF plot = m_chart->plotArea();
    if (m_spec.band) {
        QColor shade = theme.text;
        shade.setAlpha(22);
        painter.fillRect(QRectF(QPointF(positionOf(m_spec.band->low), plot.top()),
                                QPointF(positionOf(m_spec.band->high), plot.bottom())),
                         shade);
    }
    if (m_spec.reference) {
        painter.setPen(QPen(theme.mutedText, 1, Qt::DashLine));
        painter.drawLine(
            QLineF(positionOf(*m_spec.reference), plot.top(), positionOf(*m_spec.reference), plot.bottom()));
    }
    for (int index = 0; index < std::ssize(m_spec.bars); ++index) {
        const Bar& bar = m_spec.bars[index];
        const double middle = barRect(index).center().y();
        const QRectF lane(barPadding, middle - line / 2, width() - 2 * barPadding, line);
        write(lane.adjusted(0, 0, plot.left() - barPadding / 2.0 - lane.right(), 0), Qt::AlignRight, bar.label,
              theme.text);
        write(lane.adjusted(plot.right() - barPadding / 2.0, 0, 0, 0), Qt::AlignLeft, bar.note, theme.text);
        if (bar.interval) {
            painter.setPen(QPen(theme.text, 1.2));
            painter.drawLine(QLineF(positionOf(bar.interval->low), middle, positionOf(bar.interval->high), middle));
            for (const double end : {bar.interval->low, bar.interval->high}) {
                if (end <= m_axisEnd)
                    painter.drawLine(QLineF(positionOf(end), middle - 4, positionOf(end), middle + 4));
            }
        }
    }
    painter.setFont(scaledFont(font(), 0.9));
    write({plot.left(), plot.bottom() + line + 8, plot.width(), line}, Qt::AlignHCenter, m_spec.axisLabel,
          theme.mutedText);
}

double BarChart::positionOf(double value) const
{
    return m_chart->plotArea().left() + m_chart->plotArea().width() * std::clamp(value / m_axisEnd, 0.0, 1.0);
}

int BarChart::barAt(QPointF position) const
{
    const QRectF plot = m_chart->plotArea();
    if (m_spec.bars.empty() || position.y() < plot.top() || position.y() >= plot.bottom())
        return -1;
    return static_cast<int>((position.y() - plot.top()) / plot.height() * static_cast<double>(m_spec.bars.size()));
}

} // namespace twinbench
