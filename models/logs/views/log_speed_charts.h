#pragma once

#include "models/display/chart_spec.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

enum class LogMetric { decode, prefill, ttft };

/// How the requests are spread: a histogram of a rate, or the share that had their first token within each time.
ChartSpec logSpreadChart(const LogReport& report, LogMetric metric);

/// Each request against the length of its whole prompt, with a curve through the medians. A request's point has a
/// `LogLineRange` as its payload.
ChartSpec logContextChart(const LogReport& report, LogMetric metric);

} // namespace twinbench
