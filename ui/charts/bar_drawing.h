#pragma once

#include "models/display/bar_spec.h"
#include "ui/charts/picture_spot.h"
#include "ui/common/theme.h"

#include <QGraphicsScene>

class QChart;

namespace twinbench {

/// A little paler than a line of that colour, so that whiskers show on it.
QColor barColour(const Theme& theme, int colour);

/// The bars of a `BarSpec` with their labels, whiskers and axis, for any painter. The screen and exported pictures
/// both use it, and add their own title. It holds graphics items, so use it on the main thread.
class BarDrawing {
public:
    /// The spec must have at least one bar.
    BarDrawing(BarSpec spec, const Theme& theme, const QFont& font);

    /// The width at which only extremely long labels are shortened, and a comfortable height.
    QSize preferredSize() const;
    /// With the labels as close together as they can be read.
    int minimumHeight() const;
    /// Whether a whisker goes on beyond the end of the axis.
    bool cutsAnInterval() const;

    /// Lays everything out in this rectangle of the painter's coordinates.
    void setGeometry(const QRectF& place);
    QRectF barRect(int index) const;
    QList<PictureSpot> spots() const;
    void paint(QPainter& painter);

private:
    void fillChart();
    void paintReference(QPainter& painter) const;
    void paintWhiskers(QPainter& painter) const;
    void paintText(QPainter& painter) const;
    void paintAxis(QPainter& painter) const;
    double lineMiddle(int line) const;
    int heightWith(int rowHeight) const;
    double positionOf(double value) const;

    BarSpec m_spec;
    Theme m_theme;
    QFont m_font;
    int m_lineHeight;
    /// The line of each bar. A group's heading takes a line of its own.
    QList<int> m_lines;
    int m_lineCount = 0;
    double m_tickStep = 1;
    double m_widestLabel = 0;
    double m_widestNote = 0;
    double m_axisEnd;
    QRectF m_place;
    QRectF m_plot;
    QGraphicsScene m_scene;
    /// Owned by the scene.
    QChart* m_chart;
};

} // namespace twinbench
