#pragma once

#include "models/display/table.h"
#include "models/logs/analysis/log_comparison.h"

namespace twinbench {

/// Column names: fixed ones for programs, or words for people.
enum class LogHeadings { csv, screen };

/// These tables hold only numbers and file names. No text from the log, which can contain prompts, gets into them.
Table logRequestTable(const ServerLog& log, const std::vector<size_t>& requests, LogHeadings headings);
Table logIncidentTable(const ServerLog& log, const std::vector<size_t>& incidents, LogHeadings headings);
Table logIntervalTable(const ServerLog& log, const std::vector<size_t>& intervals);
Table logChangeTable(const LogComparison& comparison, LogHeadings headings);

/// Every figure of the summary that is known, in words.
Table logFigureTable(const ServerLog& log, const LogSummary& summary);
Table logContextTable(const LogSummary& summary);
Table logTroubleTable(const ServerLog& log, const LogSummary& summary);
Table logSidesTable(const LogComparison& comparison);

} // namespace twinbench
