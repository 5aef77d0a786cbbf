#pragma once

#include "models/display/chart_spec.h"

#include <QWidget>

class QGridLayout;
class QScrollArea;

namespace twinbench {

class ChartLegend;
class ChartView;

/// Up to eight charts that zoom together and share a legend.
class LinkedChartsView : public QWidget {
    Q_OBJECT

public:
    explicit LinkedChartsView(QWidget* parent = nullptr);

    void setSpecs(const std::vector<ChartSpec>& specs);
    void setSelectedPayload(const QVariant& payload);

signals:
    void pointClicked(const QVariant& payload);

protected:
    void resizeEvent(QResizeEvent*) override { fitLegend(); }

private:
    /// A long legend scrolls, so that it leaves the charts their room.
    void fitLegend();
    void addChart();

    QGridLayout* m_grid;
    ChartLegend* m_legend;
    QScrollArea* m_legendArea;
    QList<ChartView*> m_charts;
    int m_shownCount = 0;
};

} // namespace twinbench
