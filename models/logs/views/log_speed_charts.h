#pragma once

#include "models/display/chart_spec.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

enum class LogRate { decode, prefill };

ChartSpec logHistogram(const LogReport& report, LogRate rate);

/// Each request against its whole prompt, under the curve of medians. A payload is a `LogLineRange`.
ChartSpec logContextChart(const LogReport& report, LogRate rate);

} // namespace twinbench
