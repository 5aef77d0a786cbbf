#pragma once

#include "models/display/chart_spec.h"
#include "ui/charts/picture_spot.h"
#include "ui/common/theme.h"

class QCPPainter;
class QCustomPlot;
class QPainter;

namespace twinbench {

/// The panels of a `ChartSpec` with their headings, axes and labels, for any painter. Titles and legend are the
/// caller's. It paints through a widget, so use it on the main thread.
class ChartDrawing {
public:
    ChartDrawing(const ChartSpec& spec, const Theme& theme, const QFont& font);

    /// At this width: a comfortable height, and the least at which the panels can be read.
    int preferredHeight(int width) const;
    int minimumHeight(int width) const;
    /// Whether an interval goes on beyond its axis.
    bool cutsAnInterval() const { return m_cutsAnInterval; }
    /// Whether every name fits at the end of its line, so that no legend is needed.
    bool canLabelEnds(QSize size) const;

    void setGeometry(const QRect& place, bool labelsEnds);
    QList<PictureSpot> spots() const;
    void paint(QCPPainter& painter) const;

private:
    struct EndLabel {
        const ChartSeries* series = nullptr;
        QPointF end;
        QRectF box;
    };

    struct Panel {
        ChartSpec spec;
        Interval x;
        Interval y;
        /// With its ticks and labels, but without its heading.
        QRect place;
        QRect plot;

        QPointF positionOf(const ChartPoint& point) const;
    };

    /// Columns and rows.
    QSize arrangement(QSize size) const;
    QMargins axisTitleMargins() const;
    int headingHeight() const { return m_panels.size() > 1 ? m_lineHeight + 2 : 0; }
    int widestEndLabel() const;
    int widestTickLabel() const;
    bool slantsCategories(int plotWidth) const;
    void paintPlot(QCPPainter& painter, QCustomPlot& plot, const Panel& panel) const;
    void paintHeading(QPainter& painter, const Panel& panel) const;
    QList<EndLabel> endLabelsOf(const Panel& panel, bool inOneColumn) const;
    void paintEndLabels(QPainter& painter, const Panel& panel) const;
    void paintPointLabels(QPainter& painter, const Panel& panel) const;
    /// Small boxes that cover the panel's curves, for labels to keep clear of.
    static QList<QRectF> stretchesOfCurves(const Panel& panel);
    void paintAxisTitles(QPainter& painter) const;

    Theme m_theme;
    QFont m_font;
    QFont m_labelFont;
    int m_lineHeight;
    QString m_xTitle;
    QString m_yTitle;
    std::vector<Panel> m_panels;
    QRect m_place;
    bool m_labelsEnds = false;
    bool m_cutsAnInterval = false;
};

} // namespace twinbench
