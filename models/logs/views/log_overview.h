#pragma once

#include "models/display/chart_spec.h"
#include "models/display/table.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

struct LogHeadline {
    QString name;
    QString figure;
    QString detail;
};

/// All that the Logs view shows of a whole log, but for its timeline.
struct LogOverview {
    QString title;
    QString origin;
    std::vector<LogHeadline> headlines;
    QStringList warnings;
    QStringList notes;
    /// Decode and prefill histograms, then both by context.
    std::array<ChartSpec, 4> speed;
    Table figures;
    Table trouble;
    /// The first incident of each row of `trouble`.
    std::vector<LogLineRange> troubleLines;
    QString noTroubleHint;
    int restarts = 0;
    /// A time on its clock, to show how one is written. Empty without a clock.
    QString middleTime;
    bool hasTimeline = false;
};

LogOverview logOverview(const LogReport& report);

} // namespace twinbench
