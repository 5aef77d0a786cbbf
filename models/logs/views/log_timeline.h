#pragma once

#include "models/display/chart_spec.h"
#include "models/display/table.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

constexpr size_t mostLogTableRows = 20'000;

/// A table whose rows lead to lines of the log.
struct LogListing {
    Table table;
    std::vector<LogLineRange> lines;
    /// More than the table has, if it holds only the last `mostLogTableRows`.
    size_t allRows = 0;
};

/// Three charts on one x axis, and what lies in the stretch that they show. A payload is a `LogLineRange`.
struct LogTimeline {
    ChartSpec throughput;
    ChartSpec concurrency;
    ChartSpec trouble;
    /// Seconds of the log's axis in one unit of x.
    double unitSeconds = 1;
    LogListing requests;
    LogListing incidents;
};

/// `shown` is in seconds of the log's axis; without it, the whole log. Its neighbourhood is drawn too, for panning.
LogTimeline logTimeline(const LogReport& report, std::optional<Interval> shown,
                        std::optional<double> cutTime = std::nullopt);

} // namespace twinbench
