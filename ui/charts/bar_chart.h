#pragma once

#include "models/display/bar_spec.h"

#include <QWidget>

class QChart;
class QChartView;

namespace twinbench {

/// Draws a `BarSpec`. It asks for the height that its bars need, so a long one belongs in a scroll area.
class BarChart : public QWidget {
    Q_OBJECT

public:
    explicit BarChart(QWidget* parent = nullptr);

    /// An equal spec costs nothing.
    void setSpec(BarSpec spec);
    const BarSpec& spec() const { return m_spec; }
    ChartSpec exportSpec() const { return chartOfBars(m_spec); }
    /// Where a bar is drawn, in this widget's coordinates.
    QRectF barRect(int index) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {240, sizeHint().height()}; }

signals:
    void barClicked(int index);

protected:
    bool event(QEvent* event) override;

private:
    class Canvas;

    void rebuild();
    void fitMargins();
    void paintOverBars(QPainter& painter) const;
    double positionOf(double value) const;
    int barAt(QPointF position) const;

    BarSpec m_spec;
    QChartView* m_canvas;
    QChart* m_chart;
    double m_axisEnd = 1;
};

} // namespace twinbench
