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
    /// When it is too early: how much longer the log must stay clean. Each that is given must pass.
    std::optional<double> waitSeconds;
    std::optional<qint64> waitRequests;
};

struct LogComparison {
    /// "split at restart 2", or "against old.log".
    QString basis;
    LogSummary before;
    LogSummary after;
    /// Each kind that either side has.
    std::vector<LogTroubleChange> changes;
    QStringList cautions;
    /// Where on its axis a log was split.
    std::optional<double> cutTime;
};

LogComparison compareLogs(LogSummary before, LogSummary after, const QString& basis);

/// The two sides of a log, cut as `findLogCut` reads `where`.
Result<LogComparison> splitLog(const ServerLog& log, const LogAxis& axis, const QString& where);

} // namespace twinbench
