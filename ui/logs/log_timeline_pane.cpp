#include "ui/logs/log_timeline_pane.h"

#include "ui/charts/chart_view.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"

#include <QAction>
#include <QLabel>
#include <QPushButton>
#include <algorithm>
#include <functional>

namespace twinbench {

LogTimelinePane::LogTimelinePane()
    : m_choice(new Segments("What the timeline shows", {"Output", "Requests at Once", "Trouble"})),
      m_whole(new QPushButton("Whole Log")), m_copy(new QPushButton("Copy")), m_save(new QPushButton("Save…")),
      m_chart(new ChartView)
{
    m_chart->setZoomsOnlyX(true);
    m_copy->setToolTip("Copy the stretch in view as a picture.");
    m_save->setToolTip("Save the stretch in view as PNG, SVG or PDF.");
    setLayout(down(
        {across({m_choice, {quietLabel(zoomHint()), 1}, m_whole, m_copy, m_save}, 8, {16, 6, 16, 0}), {m_chart, 1}}));
    const auto addKey = [this](const QList<QKeySequence>& keys, double factor, double shift) {
        QAction* action = addAction(QString(), this, [=, this] { zoom(factor, shift); });
        action->setShortcuts(keys);
    };
    addKey({Qt::Key_Plus, Qt::Key_Equal}, 0.5, 0);
    addKey({Qt::Key_Minus}, 2, 0);
    addKey({Qt::Key_BracketLeft}, 1, -0.5);
    addKey({Qt::Key_BracketRight}, 1, 0.5);
    connect(m_choice, &Segments::currentChanged, this, &LogTimelinePane::showChart);
    connect(m_whole, &QPushButton::clicked, this, &LogTimelinePane::showWholeLog);
    connect(m_copy, &QPushButton::clicked, m_chart, &ChartView::copyImage);
    connect(m_save, &QPushButton::clicked, m_chart, &ChartView::exportPicture);
    connect(m_chart, &ChartView::xRangeChanged, this, &LogTimelinePane::followRange);
    connect(m_chart, &ChartView::zoomWasReset, this, &LogTimelinePane::showWholeLog);
    connect(m_chart, &ChartView::pointClicked, this,
            [this](const QVariant& payload) { emit linesChosen(payload.value<LogLineRange>()); });
    resetZoom();
}

void LogTimelinePane::setTimeline(const LogTimeline& timeline)
{
    m_unitSeconds = timeline.unitSeconds;
    const std::array specs{&timeline.throughput, &timeline.concurrency, &timeline.trouble};
    for (size_t index = 0; index < specs.size(); ++index) {
        // A chart stays while it is zoomed into a stretch without data, or the analyst could not zoom out again.
        if (!m_shown || !specs[index]->isEmpty())
            m_specs[index] = *specs[index];
    }
    const bool isBare = std::all_of(m_specs.begin(), m_specs.end(), std::mem_fn(&ChartSpec::isEmpty));
    if (!isBare && m_specs[m_choice->currentIndex()].isEmpty()) {
        const auto first = std::find_if_not(m_specs.begin(), m_specs.end(), std::mem_fn(&ChartSpec::isEmpty));
        m_choice->setTabEnabled(static_cast<int>(first - m_specs.begin()), true);
        m_choice->setCurrentIndex(static_cast<int>(first - m_specs.begin()));
    }
    for (int index = 0; index < m_choice->count() && !isBare; ++index)
        m_choice->setTabEnabled(index, !m_specs[index].isEmpty());
    showChart();
}

void LogTimelinePane::showChart()
{
    m_chart->setSpec(m_specs[m_choice->currentIndex()]);
    if (m_shown)
        m_chart->setXRange(m_shown->low / m_unitSeconds, m_shown->high / m_unitSeconds);
    for (QPushButton* button : {m_copy, m_save})
        button->setEnabled(!m_chart->spec().isEmpty());
}

/// `shift` is a share of the width in view.
void LogTimelinePane::zoom(double factor, double shift)
{
    if (m_chart->spec().isEmpty())
        return;
    const Interval range = m_chart->xRange();
    const Interval whole = m_chart->spec().xRange();
    const double width = std::max((range.high - range.low) * factor, 1 / m_unitSeconds);
    if (width >= whole.high - whole.low)
        return showWholeLog();
    const double low = std::clamp((range.low + range.high - width) / 2 + shift * width, whole.low,
                                  std::max(whole.low, whole.high - width));
    m_chart->setXRange(low, low + width);
    followRange(low, low + width);
}

void LogTimelinePane::followRange(double low, double high)
{
    m_shown = Interval{low * m_unitSeconds, high * m_unitSeconds};
    m_whole->show();
    emit rangeChanged(m_shown);
}

void LogTimelinePane::showWholeLog()
{
    resetZoom();
    emit rangeChanged(std::nullopt);
}

void LogTimelinePane::resetZoom()
{
    m_shown.reset();
    m_whole->hide();
    m_chart->resetZoom();
}

PageExports LogTimelinePane::exports()
{
    if (m_chart->spec().isEmpty())
        return {};
    return {.copyFigure = [this] { m_chart->copyImage(); }, .saveFigure = [this] { m_chart->exportPicture(); }};
}

} // namespace twinbench
