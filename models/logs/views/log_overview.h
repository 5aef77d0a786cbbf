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

/// Everything that the Logs page shows about a whole log, except its timeline.
struct LogOverview {
    QString title;
    QString origin;
    QString answer;
    std::vector<LogHeadline> headlines;
    QStringList warnings;
    QStringList notes;
    /// In the order of `LogMetric`.
    std::array<ChartSpec, 3> spreads;
    std::array<ChartSpec, 3> byContext;
    Table figures;
    Table trouble;
    /// The first incident of each row of `trouble`.
    std::vector<LogLineRange> troubleLines;
    QString noTroubleHint;
    QStringList quotedErrors;
    int restarts = 0;
    /// The time at the middle of the log, shown as an example of how to type a time. Empty if the log has no clock.
    QString middleTime;
    bool hasTimeline = false;
};

/// What the server did for its callers, and its most serious trouble, in two or three sentences.
QString logAnswer(const LogSummary& summary);

LogOverview logOverview(const LogReport& report);

} // namespace twinbench
