#pragma once

#include "models/display/chart_spec.h"
#include "models/display/table.h"
#include "models/logs/views/log_line_range.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

constexpr size_t mostLogTableRows = 20'000;

/// A table, with the log lines that each row came from.
struct LogListing {
    Table table;
    std::vector<LogLineRange> lines;
    /// The number of rows before the table was limited to its last `mostLogTableRows`.
    size_t allRows = 0;
};

/// Three charts on one x axis, and tables of the requests and incidents in the time range shown. A point's payload is a
/// `LogLineRange`.
struct LogTimeline {
    ChartSpec throughput;
    ChartSpec concurrency;
    ChartSpec trouble;
    /// Seconds of the log's axis in one unit of x.
    double unitSeconds = 1;
    LogListing requests;
    LogListing incidents;
};

/// `shown` is the visible range, in seconds of the log's axis; without it, the whole log is shown. The same width is
/// also drawn on either side, for panning.
LogTimeline logTimeline(const LogReport& report, std::optional<Interval> shown,
                        std::optional<double> cutTime = std::nullopt);

} // namespace twinbench
