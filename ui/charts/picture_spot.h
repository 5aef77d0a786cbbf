#pragma once

#include <QRectF>
#include <QVariant>

namespace twinbench {

/// A point or bar of a picture, for a view that lets the analyst point at it.
struct PictureSpot {
    QRectF area;
    QString tip;
    QVariant payload;
};

} // namespace twinbench
