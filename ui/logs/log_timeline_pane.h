#pragma once

#include "models/logs/views/log_timeline.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

#include <array>

class QPushButton;

namespace twinbench {

class ChartView;
class Segments;

/// Output, requests at once or trouble, on a time axis that zooms and pans.
class LogTimelinePane : public QWidget {
    Q_OBJECT

public:
    LogTimelinePane();

    void setTimeline(const LogTimeline& timeline);
    void resetZoom();
    /// Of the stretch that is in view.
    PageExports exports();

signals:
    /// In seconds of the log's axis. Empty: the whole log.
    void rangeChanged(std::optional<twinbench::Interval> shown);
    void linesChosen(const twinbench::LogLineRange& lines);

private:
    void showChart();
    void zoom(double factor, double shift);
    void followRange(double low, double high);
    void showWholeLog();

    Segments* m_choice;
    QPushButton* m_whole;
    QPushButton* m_copy;
    QPushButton* m_save;
    ChartView* m_chart;
    /// In the order of `m_choice`.
    std::array<ChartSpec, 3> m_specs;
    double m_unitSeconds = 1;
    std::optional<Interval> m_shown;
};

} // namespace twinbench
