#pragma once

#include "models/display/chart_spec.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

enum class LogRate { decode, prefill };

ChartSpec logHistogram(const LogReport& report, LogRate rate);

/// Each request's rate against the length of its whole prompt, with a curve through the medians. A request's point has
/// a `LogLineRange` as its payload.
ChartSpec logContextChart(const LogReport& report, LogRate rate);

} // namespace twinbench
