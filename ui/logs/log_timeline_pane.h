#pragma once

#include "models/logs/views/log_timeline.h"

#include <QHash>
#include <QWidget>

namespace twinbench {

class ChartLegend;
class ChartView;

/// Throughput, requests at once and trouble, stacked on one time axis that zooms and pans as one.
class LogTimelinePane : public QWidget {
    Q_OBJECT

public:
    LogTimelinePane();

    void setTimeline(const LogTimeline& timeline);
    void resetZoom();

signals:
    /// In seconds of the log's axis. Empty: the whole log.
    void rangeChanged(std::optional<twinbench::Interval> shown);
    void linesChosen(const twinbench::LogLineRange& lines);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void placeLegend(ChartView* chart);

    std::array<ChartView*, 3> m_charts;
    QHash<ChartView*, ChartLegend*> m_legends;
    double m_unitSeconds = 1;
    std::optional<Interval> m_shown;
};

} // namespace twinbench
