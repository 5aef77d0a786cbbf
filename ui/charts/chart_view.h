#pragma once

#include "models/display/chart_spec.h"

#include <QSet>
#include <QWidget>

class QCustomPlot;

namespace twinbench {

class ChartLegend;
class PlainLabel;

/// Tells the analyst how to zoom a `ChartView`.
QString zoomHint();

/// Draws a `ChartSpec`. Hovering reads values, a pinch or ⌘-scroll zooms, scrolling or dragging pans, and a double
/// click resets.
class ChartView : public QWidget {
    Q_OBJECT

public:
    explicit ChartView(QWidget* parent = nullptr);

    /// Does nothing if the spec equals the one shown. The analyst's zoom is kept while the axes mean the same.
    void setSpec(ChartSpec spec);
    const ChartSpec& spec() const { return m_spec; }

    /// For charts that share one `ChartLegend`: hides this one's own, and obeys that one.
    void useLegend(ChartLegend* shared);
    void setLegendVisible(bool visible);
    /// Fades the series of every other name. Empty: none fades.
    void setEmphasised(const QString& name);
    /// Rings the points that have this payload.
    void setSelectedPayload(const QVariant& payload);
    /// Zoom and pan along x alone, as suits timelines.
    void setZoomsOnlyX(bool only);
    /// A fixed margin, in pixels, lines up the x axes of stacked charts.
    void setLeftMargin(int pixels);

    /// These two emit no signal: linked charts would otherwise set each other's range for ever.
    void setXRange(double low, double high);
    void resetZoom();
    Interval xRange() const;
    /// Where a value lies, in the coordinates of `canvas()`.
    QPoint positionOf(double x, double y) const;
    QWidget* canvas() const;

    /// What is in view: without hidden series, and without what zooming has left outside.
    ChartSpec shownSpec() const;
    void copyImage();
    void exportPicture();

signals:
    void pointClicked(const QVariant& payload);
    /// The analyst zoomed or panned.
    void xRangeChanged(double low, double high);
    /// The analyst reset the zoom.
    void zoomWasReset();

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Hit {
        const ChartSeries* series = nullptr;
        const ChartPoint* point = nullptr;
    };

    /// False if the scrolling is left to whatever holds the chart.
    bool takeScroll(const QWheelEvent& event);
    /// A factor below 1 zooms in.
    void zoomAround(QPointF position, double factor);
    void panBy(double pixels);
    void redraw();
    void fitRanges();
    void ringSelection();
    void followPointer();
    Hit hitAt(QPointF position) const;
    void showTip(const QMouseEvent& event);

    ChartSpec m_spec;
    /// Without the series that the legend hides.
    ChartSpec m_shown;
    PlainLabel* m_title;
    PlainLabel* m_hint;
    QCustomPlot* m_plot;
    ChartLegend* m_legend;
    QSet<QString> m_hidden;
    QString m_emphasised;
    QVariant m_selected;
    QPoint m_pressedAt;
    bool m_legendVisible = true;
    bool m_zoomed = false;
    bool m_onlyX = false;
    bool m_settingRange = false;
};

} // namespace twinbench
