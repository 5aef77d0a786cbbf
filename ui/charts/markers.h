#pragma once

#include "models/display/chart_spec.h"

#include <QPainterPath>

namespace twinbench {

/// The shape that goes with a series colour, centred on the origin. Colours and shapes repeat only after 35 rows.
QPainterPath markerPath(int colour, double size);

Qt::PenStyle penStyleOf(Dash dash);

/// Draws a series' sample for a legend, 22 pixels wide.
void paintSwatch(QPainter& painter, const ChartSeries& entry, QPointF centre, const QColor& colour);

} // namespace twinbench
