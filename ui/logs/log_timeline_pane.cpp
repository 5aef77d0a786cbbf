#include "ui/logs/log_timeline_pane.h"

#include "ui/charts/chart_legend.h"
#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"

#include <QEvent>

#include <algorithm>

namespace twinbench {

LogTimelinePane::LogTimelinePane() : m_charts{new ChartView, new ChartView, new ChartView}
{
    setLayout(down({{m_charts[0], 5}, {m_charts[1], 3}, m_charts[2]}));
    for (ChartView* chart : m_charts) {
        // Three charts share the height, so each legend sits on its title's line.
        auto* legend = new ChartLegend(chart);
        chart->useLegend(legend);
        chart->installEventFilter(this);
        m_legends.insert(chart, legend);
        chart->setZoomsOnlyX(true);
        chart->setLeftMargin(fontMetrics().horizontalAdvance("Prompt re-processed") + 4);
        connect(chart, &ChartView::xRangeChanged, this, [this](double low, double high) {
            for (ChartView* other : m_charts)
                other->setXRange(low, high);
            m_shown = Interval{low * m_unitSeconds, high * m_unitSeconds};
            emit rangeChanged(m_shown);
        });
        connect(chart, &ChartView::zoomWasReset, this, [this] {
            resetZoom();
            emit rangeChanged(std::nullopt);
        });
        connect(chart, &ChartView::pointClicked, this,
                [this](const QVariant& payload) { emit linesChosen(payload.value<LogLineRange>()); });
    }
}

void LogTimelinePane::setTimeline(const LogTimeline& timeline)
{
    m_unitSeconds = timeline.unitSeconds;
    const std::array specs{&timeline.throughput, &timeline.concurrency, &timeline.trouble};
    // A chart stays visible while it is zoomed into a stretch without data, or the analyst could not zoom out of it
    // again.
    const bool isBare = timeline.throughput.isEmpty() && timeline.concurrency.isEmpty() && timeline.trouble.isEmpty();
    if (isBare && m_shown)
        return;
    // Tall enough to name every kind of trouble, and no taller.
    m_charts[2]->setFixedHeight(2 * fontMetrics().height() + 44 +
                                15 * std::max(2, static_cast<int>(timeline.trouble.y.categories.size())));
    for (size_t index = 0; index < specs.size(); ++index) {
        ChartView* chart = m_charts[index];
        if (m_shown && specs[index]->isEmpty() && !chart->spec().isEmpty())
            continue;
        ChartSpec spec = *specs[index];
        if (!std::all_of(specs.begin() + index + 1, specs.end(),
                         [](const ChartSpec* below) { return below->isEmpty(); }))
            spec.caption += " Across: " + std::exchange(spec.x.label, {}).toLower() + '.';
        m_legends[chart]->setSpec(spec);
        chart->setSpec(std::move(spec));
        placeLegend(chart);
        chart->setVisible(!specs[index]->isEmpty() || (index == 0 && isBare));
        if (m_shown)
            chart->setXRange(m_shown->low / m_unitSeconds, m_shown->high / m_unitSeconds);
    }
}

void LogTimelinePane::placeLegend(ChartView* chart)
{
    ChartLegend* legend = m_legends[chart];
    const int left =
        QFontMetrics(scaledFont(font(), 0.95, QFont::DemiBold)).horizontalAdvance(chart->spec().title) + 32;
    legend->setGeometry(left, 4, chart->width() - left, legend->heightForWidth(QWIDGETSIZE_MAX));
    legend->setVisible(!legend->isEmpty());
    legend->raise();
}

bool LogTimelinePane::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        placeLegend(static_cast<ChartView*>(watched));
    return false;
}

void LogTimelinePane::resetZoom()
{
    m_shown.reset();
    for (ChartView* chart : m_charts)
        chart->resetZoom();
}

} // namespace twinbench
