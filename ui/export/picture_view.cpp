#include "ui/export/picture_view.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QStyle>
#include <QToolTip>

#include <cmath>

namespace twinbench {

PictureView::PictureView()
{
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::TabFocus);
    setMinimumHeight(120);
    viewport()->setMouseTracking(true);
    verticalScrollBar()->setSingleStep(24);
    horizontalScrollBar()->setSingleStep(24);
}

void PictureView::setPicture(Picture picture)
{
    if (picture == m_picture)
        return;
    m_picture = std::move(picture);
    m_isStale = true;
    viewport()->update();
}

void PictureView::setSelectedPayload(const QVariant& payload)
{
    if (std::exchange(m_selected, payload) != payload)
        viewport()->update();
}

QList<PictureSpot> PictureView::spots()
{
    drawIfStale();
    return m_spots;
}

void PictureView::drawIfStale()
{
    if (!std::exchange(m_isStale, false) && m_image.devicePixelRatio() == devicePixelRatioF())
        return;
    // The scroll bar's room is always set aside, so that its coming and going cannot change the layout.
    const int bar = style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    const PicturePage page(m_picture, Theme(palette()), size() - QSize(bar, 0));
    const auto fits = page.check();
    const QSize whole = fits ? page.layoutSize() : QSize(1, 1);
    m_problem = fits ? QString() : fits.error().message();
    m_spots = fits ? page.spots() : QList<PictureSpot>();
    m_image = QImage(whole * devicePixelRatioF(), QImage::Format_RGB32);
    m_image.fill(page.background());
    if (fits)
        page.paint(m_image, devicePixelRatioF());
    m_image.setDevicePixelRatio(devicePixelRatioF());
    setAccessibleDescription(page.title());
    const bool isTooWide = whole.width() > width() - bar;
    horizontalScrollBar()->setRange(0, whole.width() - width() + bar);
    horizontalScrollBar()->setPageStep(width());
    verticalScrollBar()->setRange(0, whole.height() - height() + (isTooWide ? bar : 0));
    verticalScrollBar()->setPageStep(height());
}

QPoint PictureView::scrolled() const
{
    return {horizontalScrollBar()->value(), verticalScrollBar()->value()};
}

void PictureView::paintEvent(QPaintEvent*)
{
    drawIfStale();
    const Theme theme(palette());
    QPainter painter(viewport());
    painter.setPen(theme.mutedText);
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_problem);
    painter.drawImage(-scrolled(), m_image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.text, 1.2));
    for (const PictureSpot& spot : std::as_const(m_spots)) {
        const double grown = spot.area.isNull() ? 7 : 2;
        if (m_selected.isValid() && spot.payload == m_selected)
            painter.drawRoundedRect(spot.area.translated(-scrolled()).adjusted(-grown, -grown, grown, grown), grown,
                                    grown);
    }
    if (hasFocus()) {
        painter.setPen(QPen(theme.accent, 2));
        painter.drawRoundedRect(viewport()->rect().adjusted(2, 2, -2, -2), 4, 4);
    }
}

void PictureView::resizeEvent(QResizeEvent*)
{
    // This is also called when only a scroll bar has come or gone, which changes nothing.
    m_isStale |= std::exchange(m_drawnFor, size()) != size();
}

void PictureView::changeEvent(QEvent* event)
{
    m_isStale |= event->type() == QEvent::PaletteChange;
    QAbstractScrollArea::changeEvent(event);
}

PictureSpot PictureView::spotNear(QPointF position) const
{
    position += scrolled();
    PictureSpot nearest;
    double least = 14;
    for (const PictureSpot& spot : m_spots) {
        const QRectF& area = spot.area;
        const double distance = std::hypot(position.x() - std::clamp(position.x(), area.left(), area.right()),
                                           position.y() - std::clamp(position.y(), area.top(), area.bottom()));
        if (distance < least) {
            least = distance;
            nearest = spot;
        }
    }
    return nearest;
}

void PictureView::mouseMoveEvent(QMouseEvent* event)
{
    const PictureSpot spot = spotNear(event->position());
    viewport()->setCursor(spot.payload.isValid() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(event->globalPosition().toPoint(), plainTip(spot.tip), viewport());
}

void PictureView::mousePressEvent(QMouseEvent* event)
{
    if (const PictureSpot spot = spotNear(event->position());
        event->button() == Qt::LeftButton && spot.payload.isValid())
        emit spotClicked(spot.payload);
}

} // namespace twinbench
