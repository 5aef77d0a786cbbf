#pragma once

#include "models/display/bar_spec.h"

#include <QWidget>

#include <memory>

namespace twinbench {

class BarDrawing;

/// Shows a `BarSpec`. It asks for the height that its bars need, so a long one belongs in a scroll area.
class BarChart : public QWidget {
    Q_OBJECT

public:
    explicit BarChart(QWidget* parent = nullptr);
    ~BarChart() override;

    /// Does nothing if the spec equals the one shown.
    void setSpec(BarSpec spec);
    const BarSpec& spec() const { return m_spec; }
    /// Where a bar is drawn, in this widget's coordinates.
    QRectF barRect(int index) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {240, sizeHint().height()}; }

signals:
    void barClicked(int index);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void rebuild();
    QMargins drawingMargins() const;
    int barAt(QPointF position) const;

    BarSpec m_spec;
    /// Null while there is no bar.
    std::unique_ptr<BarDrawing> m_drawing;
};

} // namespace twinbench
