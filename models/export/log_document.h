#pragma once

#include "models/export/report.h"
#include "models/logs/views/log_report.h"

namespace twinbench {

/// A log as a report to share: its answer, its charts, its trouble and what to try. It holds none of the log's text.
Report logDocument(const LogReport& log, const std::optional<LogComparison>& comparison);

} // namespace twinbench
