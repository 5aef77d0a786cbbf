#pragma once

#include "models/display/chart_spec.h"

#include <QWidget>

class QGridLayout;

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

private:
    void addChart();

    QGridLayout* m_grid;
    ChartLegend* m_legend;
    QList<ChartView*> m_charts;
    int m_shownCount = 0;
};

} // namespace twinbench
