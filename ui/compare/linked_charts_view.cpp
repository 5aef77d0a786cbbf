#include "ui/compare/linked_charts_view.h"

#include "ui/charts/chart_legend.h"
#include "ui/charts/chart_view.h"

#include <QGridLayout>
#include <QScrollArea>

namespace twinbench {

LinkedChartsView::LinkedChartsView(QWidget* parent)
    : QWidget(parent), m_grid(new QGridLayout), m_legend(new ChartLegend), m_legendArea(new QScrollArea)
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 8);
    layout->setSpacing(0);
    layout->addLayout(m_grid, 1);
    layout->addWidget(m_legendArea);
    m_legendArea->setWidget(m_legend);
    m_legendArea->setWidgetResizable(true);
    m_legendArea->setFrameShape(QFrame::NoFrame);
    m_legendArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_legendArea->setFocusPolicy(Qt::NoFocus);
}

void LinkedChartsView::setSpecs(const std::vector<ChartSpec>& specs)
{
    const int count = static_cast<int>(specs.size());
    const int columns = count <= 4 ? count : (count + 1) / 2;
    const bool rearranged = std::exchange(m_shownCount, count) != count;
    while (m_charts.size() < count)
        addChart();
    ChartSpec all;
    for (int index = 0; index < m_charts.size(); ++index) {
        ChartView* chart = m_charts[index];
        chart->setSpec(index < count ? specs[index] : ChartSpec());
        all.series.insert(all.series.end(), chart->spec().series.begin(), chart->spec().series.end());
        if (!rearranged)
            continue;
        m_grid->removeWidget(chart);
        if (index < count)
            m_grid->addWidget(chart, index / columns, index % columns);
        chart->setVisible(index < count);
        chart->resetZoom();
    }
    m_legend->setSpec(all);
    fitLegend();
}

void LinkedChartsView::setSelectedPayload(const QVariant& payload)
{
    for (ChartView* chart : std::as_const(m_charts))
        chart->setSelectedPayload(payload);
}

void LinkedChartsView::fitLegend()
{
    constexpr int mostLines = 2;
    m_legendArea->setFixedHeight(std::min(m_legend->heightForWidth(width()), m_legend->heightOfLines(mostLines)));
}

void LinkedChartsView::addChart()
{
    auto* chart = new ChartView(this);
    chart->useLegend(m_legend);
    chart->setZoomsOnlyX(true);
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    connect(chart, &ChartView::pointClicked, this, &LinkedChartsView::pointClicked);
    for (ChartView* other : std::as_const(m_charts)) {
        for (const auto& [from, to] : {std::pair(chart, other), std::pair(other, chart)}) {
            connect(from, &ChartView::xRangeChanged, to, &ChartView::setXRange);
            connect(from, &ChartView::zoomWasReset, to, &ChartView::resetZoom);
        }
    }
    m_charts << chart;
}

} // namespace twinbench
