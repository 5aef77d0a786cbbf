#pragma once

#include "models/logs/analysis/log_comparison.h"

namespace twinbench {

/// A log with all that is derived from the whole of it.
struct LogReport {
    explicit LogReport(ServerLog read);

    ServerLog log;
    LogAxis axis;
    LogSummary summary;
    QStringList notes;
};

LogComparison compareLogs(const LogReport& before, const LogReport& after);

/// The first few different errors that were not understood, each after its line number. They are the log's own words,
/// to show to the analyst and to put in no export.
QStringList quotedLogErrors(const ServerLog& log);

QString logText(const LogReport& report, const std::optional<LogComparison>& comparison);
QByteArray logJson(const LogReport& report, const std::optional<LogComparison>& comparison);

} // namespace twinbench
