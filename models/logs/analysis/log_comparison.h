#pragma once

#include "models/logs/analysis/log_summary.h"

namespace twinbench {

enum class LogVerdict { gone, fewer, more, unresolved, tooEarly };

template <>
struct EnumNames<LogVerdict> {
    static constexpr std::array names{"gone", "fewer", "more", "unresolved", "too-early"};
};

struct LogTroubleRate {
    qint64 count = 0;
    std::optional<double> perRequest;
    std::optional<double> perHour;
};

struct LogTroubleChange {
    LogTrouble trouble{};
    LogTroubleRate before;
    LogTroubleRate after;
    LogVerdict verdict = LogVerdict::unresolved;
    /// For `tooEarly`: how much more time, and how many more requests, must pass without this trouble. If both are set,
    /// both are needed.
    std::optional<double> waitSeconds;
    std::optional<qint64> waitRequests;
};

struct LogComparison {
    /// How the two sides were chosen: "split at restart 2", or "against old.log".
    QString basis;
    LogSummary before;
    LogSummary after;
    /// One for each kind of trouble that occurred on either side.
    std::vector<LogTroubleChange> changes;
    QStringList cautions;
    /// Where on its axis a log was split.
    std::optional<double> cutTime;
};

LogComparison compareLogs(LogSummary before, LogSummary after, const QString& basis);

/// Compares the parts of one log before and after `where`, which `findLogCut` explains.
Result<LogComparison> splitLog(const ServerLog& log, const LogAxis& axis, const QString& where);

} // namespace twinbench
