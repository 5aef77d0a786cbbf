#include "ui/charts/markers.h"

#include <QPolygonF>

namespace twinbench {

QPainterPath markerPath(int colour, double size)
{
    const double r = size / 2;
    QPainterPath path;
    switch (colour < 0 ? 0 : colour % 5) {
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

} // namespace twinbench
