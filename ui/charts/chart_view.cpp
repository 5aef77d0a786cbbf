#include "ui/charts/chart_view.h"

#include "ui/charts/chart_legend.h"
#include "ui/charts/plot_drawing.h"
#include "ui/common/export_event.h"
#include "ui/common/plain_label.h"
#include "ui/common/widget_parts.h"

#include <QScopedValueRollback>
#include <QToolTip>
#include <QVBoxLayout>

#include <qcustomplot.h>

#include <QMenu>
#include <cmath>

namespace twinbench {
namespace {

void showWhole(QCustomPlot& plot, const ChartSpec& spec, bool alsoX)
{
    const Interval x = spec.xRange();
    const Interval y = spec.yRange();
    if (alsoX)
        plot.xAxis->setRange(x.low, x.high);
    plot.yAxis->setRange(y.low, y.high);
}

} // namespace

ChartView::ChartView(QWidget* parent)
    : QWidget(parent), m_title(new PlainLabel), m_hint(hintLabel()), m_plot(new QCustomPlot), m_legend(new ChartLegend)
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_title->setFont(scaledFont(font(), 0.95, QFont::DemiBold));
    m_title->setContentsMargins(12, 8, 4, 0);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setMargin(12);
    m_hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_plot->setFont(scaledFont(font(), 0.85));
    m_plot->setMinimumSize(120, 70);
    m_plot->setAutoAddPlottableToLegend(false);
    m_plot->setInteractions(QCP::iRangeDrag);
    m_plot->axisRect()->setMinimumMargins({8, 10, 14, 6});
    m_plot->installEventFilter(this);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addWidget(m_plot, 1);
    layout->addWidget(m_hint, 1);
    layout->addWidget(m_legend);

    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Reset Zoom", this, [this] {
        resetZoom();
        emit zoomWasReset();
    });
    addAction("Copy Chart", this, &ChartView::copyImage);
    addAction("Export…", this, &ChartView::exportPicture);
    useLegend(m_legend);
    connect(m_plot->xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, &ChartView::followPointer);
    redraw();
}

void ChartView::setSpec(ChartSpec spec)
{
    if (spec == m_spec)
        return;
    m_zoomed &= spec.x.scale == m_spec.x.scale && spec.y.scale == m_spec.y.scale && spec.title == m_spec.title &&
                spec.x.label == m_spec.x.label && !spec.isEmpty();
    m_spec = std::move(spec);
    setAccessibleName(m_spec.title);
    m_legend->setSpec(m_spec);
    redraw();
}

void ChartView::useLegend(ChartLegend* shared)
{
    setLegendVisible(shared == m_legend);
    connect(shared, &ChartLegend::pointedAt, this, &ChartView::setEmphasised);
    connect(shared, &ChartLegend::hiddenChanged, this, [this](const QSet<QString>& names) {
        m_hidden = names;
        redraw();
    });
}

void ChartView::setLegendVisible(bool visible)
{
    m_legendVisible = visible;
    m_legend->setVisible(visible && !m_spec.isEmpty());
}

void ChartView::setEmphasised(const QString& name)
{
    if (std::exchange(m_emphasised, name) != name)
        redraw();
}

void ChartView::setSelectedPayload(const QVariant& payload)
{
    if (std::exchange(m_selected, payload) != payload)
        redraw();
}

void ChartView::setZoomsOnlyX(bool only)
{
    m_onlyX = only;
    const Qt::Orientations along = only ? Qt::Horizontal : Qt::Horizontal | Qt::Vertical;
    m_plot->axisRect()->setRangeDrag(along);
}

void ChartView::setLeftMargin(int pixels)
{
    m_plot->axisRect()->setMinimumMargins({pixels, 10, 14, 6});
}

void ChartView::setXRange(double low, double high)
{
    const QScopedValueRollback setting(m_settingRange, true);
    m_zoomed = true;
    m_plot->xAxis->setRange(low, high);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void ChartView::resetZoom()
{
    m_zoomed = false;
    fitRanges();
}

Interval ChartView::xRange() const
{
    return {m_plot->xAxis->range().lower, m_plot->xAxis->range().upper};
}

QPoint ChartView::positionOf(double x, double y) const
{
    return QPointF(m_plot->xAxis->coordToPixel(x), m_plot->yAxis->coordToPixel(y)).toPoint();
}

QWidget* ChartView::canvas() const
{
    return m_plot;
}

ChartSpec ChartView::shownSpec() const
{
    if (!m_zoomed)
        return m_shown;
    ChartSpec spec = m_shown;
    const Interval x = xRange();
    const QCPRange y = m_plot->yAxis->range();
    for (ChartSeries& series : spec.series) {
        const bool spans = series.kind == SeriesKind::Spans;
        std::erase_if(series.points, [&](const ChartPoint& point) {
            const Interval along = spans && point.interval ? *point.interval : Interval{point.x, point.x};
            return along.high < x.low || along.low > x.high || (!m_onlyX && (point.y < y.lower || point.y > y.upper));
        });
        for (ChartPoint& point : series.points) {
            if (spans && point.interval)
                point.interval = {std::max(point.interval->low, x.low), std::min(point.interval->high, x.high)};
        }
    }
    std::erase_if(spec.marks,
                  [&](const ChartMark& mark) { return !mark.horizontal && (mark.at < x.low || mark.at > x.high); });
    spec.x.covers = x;
    return spec;
}

void ChartView::copyImage()
{
    requestChartCopy(this, shownSpec());
}

void ChartView::exportPicture()
{
    requestExport(this, shownSpec());
}

void ChartView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

bool ChartView::eventFilter(QObject*, QEvent* event)
{
    const auto mouse = [&] { return static_cast<QMouseEvent*>(event); };
    if (event->type() == QEvent::MouseButtonPress) {
        m_pressedAt = mouse()->pos();
    } else if (event->type() == QEvent::Wheel) {
        event->setAccepted(takeScroll(*static_cast<QWheelEvent*>(event)));
        return true;
    } else if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() != Qt::ZoomNativeGesture)
            return false;
        zoomAround(gesture->position(), std::exp(-gesture->value()));
        event->accept();
        return true;
    } else if (event->type() == QEvent::ContextMenu) {
        QMenu::exec(actions(), static_cast<QContextMenuEvent*>(event)->globalPos(), nullptr, this);
        return true;
    } else if (event->type() == QEvent::MouseButtonDblClick) {
        actions().first()->trigger();
        return true;
    } else if (event->type() == QEvent::MouseMove && mouse()->buttons() == Qt::NoButton) {
        showTip(*mouse());
    } else if (event->type() == QEvent::MouseButtonRelease && mouse()->button() == Qt::LeftButton &&
               (mouse()->pos() - m_pressedAt).manhattanLength() < 4) {
        // The payload is copied, since a receiver may set another spec, which frees the point.
        if (const Hit hit = hitAt(mouse()->position()); hit.point && hit.point->payload.isValid())
            emit pointClicked(QVariant(hit.point->payload));
    }
    return false;
}

bool ChartView::takeScroll(const QWheelEvent& event)
{
    if (event.modifiers() & Qt::ControlModifier) {
        // A trackpad goes on scrolling after the fingers have left it, which would zoom far past the mark.
        if (event.phase() != Qt::ScrollMomentum && event.angleDelta().y() != 0)
            zoomAround(event.position(), std::pow(0.85, event.angleDelta().y() / 120.0));
        return true;
    }
    if (!m_zoomed)
        return false;
    // A mouse has only the one wheel, so either direction moves along x.
    const QPoint moved = event.pixelDelta().isNull() ? event.angleDelta() / 2 : event.pixelDelta();
    panBy(std::abs(moved.x()) > std::abs(moved.y()) ? moved.x() : moved.y());
    return true;
}

void ChartView::zoomAround(QPointF position, double factor)
{
    const Interval whole = m_shown.xRange();
    if (factor > 1 && m_plot->xAxis->range().size() * factor >= whole.high - whole.low)
        return actions().first()->trigger();
    m_plot->xAxis->scaleRange(factor, m_plot->xAxis->pixelToCoord(position.x()));
    if (!m_onlyX)
        m_plot->yAxis->scaleRange(factor, m_plot->yAxis->pixelToCoord(position.y()));
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void ChartView::panBy(double pixels)
{
    QCPAxis& axis = *m_plot->xAxis;
    const Interval whole = m_shown.xRange();
    const double left = axis.coordToPixel(axis.range().lower);
    const double right = axis.coordToPixel(axis.range().upper);
    // It stops at the ends of the data, or a flick would leave an empty chart.
    const double shift = std::clamp(-pixels, std::min(0.0, axis.coordToPixel(whole.low) - left),
                                    std::max(0.0, axis.coordToPixel(whole.high) - right));
    if (std::abs(shift) < 0.5)
        return;
    axis.setRange(axis.pixelToCoord(left + shift), axis.pixelToCoord(right + shift));
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

QString zoomHint()
{
    return QSysInfo::productType() == "macos" ? "Pinch or ⌘-scroll to zoom" : "Pinch or Ctrl-scroll to zoom";
}

void ChartView::redraw()
{
    const QScopedValueRollback setting(m_settingRange, true);
    const bool empty = m_spec.isEmpty();
    m_title->setText(m_spec.title);
    m_title->setVisible(!m_spec.title.isEmpty());
    m_hint->setText(m_spec.emptyHint);
    m_hint->setVisible(empty);
    m_plot->setVisible(!empty);
    setLegendVisible(m_legendVisible);
    for (QAction* action : actions())
        action->setEnabled(!empty);
    m_shown = m_spec;
    if (empty)
        return;
    std::erase_if(m_shown.series, [&](const ChartSeries& series) { return m_hidden.contains(series.name); });
    fillPlot(*m_plot, m_shown, Theme(palette()), m_hidden.contains(m_emphasised) ? QString() : m_emphasised);
    ringSelection();
    fitRanges();
}

void ChartView::fitRanges()
{
    const QScopedValueRollback setting(m_settingRange, true);
    if (!m_zoomed || m_onlyX)
        showWhole(*m_plot, m_shown, !m_zoomed);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void ChartView::ringSelection()
{
    if (!m_selected.isValid())
        return;
    QCPGraph* rings = m_plot->addGraph();
    rings->setLineStyle(QCPGraph::lsNone);
    rings->setScatterStyle({QCPScatterStyle::ssCircle, QPen(Theme(palette()).text, 1.2), Qt::NoBrush, 15});
    for (const ChartSeries& series : m_shown.series) {
        for (const ChartPoint& point : series.points) {
            if (series.kind != SeriesKind::Dots && point.payload == m_selected)
                rings->addData(point.x, point.y);
        }
    }
}

void ChartView::followPointer()
{
    if (m_settingRange)
        return;
    m_zoomed = true;
    emit xRangeChanged(xRange().low, xRange().high);
}

ChartView::Hit ChartView::hitAt(QPointF position) const
{
    Hit hit;
    double nearest = 14;
    const double x = m_plot->xAxis->pixelToCoord(position.x());
    for (const ChartSeries& series : m_shown.series) {
        for (const ChartPoint& point : series.points) {
            QPointF away =
                QPointF(m_plot->xAxis->coordToPixel(point.x), m_plot->yAxis->coordToPixel(point.y)) - position;
            if (series.kind == SeriesKind::Bars && std::abs(x - point.x) <= series.barWidth / 2 && away.y() <= 0)
                away = {10, 0};
            if (series.kind == SeriesKind::Spans && point.interval && x >= point.interval->low &&
                x <= point.interval->high)
                away.setX(0);
            if (const double distance = std::hypot(away.x(), away.y()); distance < nearest) {
                nearest = distance;
                hit = {&series, &point};
            }
        }
    }
    return hit;
}

void ChartView::showTip(const QMouseEvent& event)
{
    const Hit hit = hitAt(event.position());
    m_plot->setCursor(hit.point && hit.point->payload.isValid() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QString tip = hit.point ? hit.point->tip : QString();
    if (hit.point && tip.isEmpty())
        tip = hit.series->name + '\n' + axisText(m_shown.x, hit.point->x) + ": " + axisText(m_shown.y, hit.point->y);
    QToolTip::showText(event.globalPosition().toPoint(), plainTip(tip.trimmed()), m_plot);
}

} // namespace twinbench
