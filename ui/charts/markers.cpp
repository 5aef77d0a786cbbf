#include "ui/charts/markers.h"

#include <QPainter>
#include <QPolygonF>

namespace twinbench {

QPainterPath markerPath(int colour, double size)
{
    const double r = size / 2;
    QPainterPath path;
    // The steps of one ramp share a shape, since their order and their labels tell them apart.
    const int hue =
        colour < chartColour::firstShade ? colour : (colour - chartColour::firstShade) / chartColour::shadeSteps - 1;
    switch (hue < 0 ? 0 : hue % 5) {
    case 0:
        path.addEllipse(QPointF(), r, r);
        break;
    case 1:
        path.addRect(-0.88 * r, -0.88 * r, 1.76 * r, 1.76 * r);
        break;
    case 2:
        path.addPolygon(QPolygonF({{0, -1.15 * r}, {1.1 * r, 0.85 * r}, {-1.1 * r, 0.85 * r}}));
        break;
    case 3:
        path.addPolygon(QPolygonF({{0, -1.2 * r}, {1.2 * r, 0}, {0, 1.2 * r}, {-1.2 * r, 0}}));
        break;
    default:
        path.addPolygon(QPolygonF({{0, 1.15 * r}, {1.1 * r, -0.85 * r}, {-1.1 * r, -0.85 * r}}));
    }
    path.closeSubpath();
    return path;
}

Qt::PenStyle penStyleOf(Dash dash)
{
    constexpr Qt::PenStyle styles[]{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine, Qt::DashDotDotLine};
    return styles[static_cast<int>(dash)];
}

void paintSwatch(QPainter& painter, const ChartSeries& entry, QPointF centre, const QColor& colour)
{
    const SeriesKind kind = entry.kind;
    if (kind == SeriesKind::Bars || kind == SeriesKind::Area || kind == SeriesKind::Spans) {
        painter.fillRect(QRectF(centre - QPointF(7, 4), QSizeF(14, 8)), colour);
        return;
    }
    if (kind != SeriesKind::Scatter && kind != SeriesKind::Dots) {
        painter.setPen(QPen(colour, 1.6, penStyleOf(entry.dash), Qt::FlatCap));
        painter.drawLine(centre - QPointF(11, 0), centre + QPointF(11, 0));
    }
    if (kind != SeriesKind::Trace && kind != SeriesKind::Steps)
        painter.fillPath(markerPath(entry.colour, 7.5).translated(centre), colour);
}

} // namespace twinbench
