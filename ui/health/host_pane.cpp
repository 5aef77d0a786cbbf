#include "ui/health/host_pane.h"

#include "models/views/health_charts.h"
#include "ui/charts/chart_view.h"

#include <QGridLayout>

namespace twinbench {

HostPane::HostPane(int chartCount)
{
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    for (int index = 0; index < chartCount; ++index) {
        m_charts << new ChartView;
        m_charts.last()->setZoomsOnlyX(true);
        grid->addWidget(m_charts.last(), index / 2, index % 2);
    }
    for (ChartView* chart : std::as_const(m_charts)) {
        for (ChartView* other : std::as_const(m_charts)) {
            if (other == chart)
                continue;
            connect(chart, &ChartView::xRangeChanged, other, &ChartView::setXRange);
            connect(chart, &ChartView::zoomWasReset, other, &ChartView::resetZoom);
        }
    }
    showSession({});
}

void HostPane::showSession(const Session& session)
{
    const QList<HostRecord>& readings = session.machineLog().host;
    const std::pair state(readings.size(), readings.value(0).at);
    if (std::exchange(m_shown, state) == state)
        return;
    const QList<ChartSpec> specs = hostCharts(session);
    const ChartSpec none{.emptyHint =
                             "The machine's load, memory and GPU power appear here, if the sweep's server is on it."};
    for (qsizetype index = 0; index < m_charts.size(); ++index) {
        m_charts[index]->setSpec(specs.value(index, none));
        m_charts[index]->setVisible(index == 0 || index < specs.size());
    }
}

} // namespace twinbench
