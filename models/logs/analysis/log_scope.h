#pragma once

#include "models/common/result.h"
#include "models/logs/analysis/log_axis.h"

namespace twinbench {

/// Where a log is split into before and after. Entries without a time are assigned to a side by their line number.
struct LogCut {
    std::optional<double> time;
    quint32 line = 0;
    /// "restart 2" or a time.
    QString label;
};

/// A whole log, or one side of a cut.
struct LogScope {
    const ServerLog& log;
    const LogAxis& axis;
    std::optional<LogCut> cut;
    bool isAfter = false;

    bool holds(const LogPlace& place) const;
    /// False for a request that the figures leave out.
    bool holds(const LogRequest& request) const;
    /// Its part of the time axis. An end that is not the cut is infinite.
    Interval range() const;
};

/// The runs that began with a restart, as indices.
std::vector<size_t> logRestarts(const ServerLog& log);

/// `where` is "restart" (the last), "restart:2", a time as the log's tables write it, or a time from its start
/// ("1h30m").
Result<LogCut> findLogCut(const ServerLog& log, const LogAxis& axis, const QString& where);

} // namespace twinbench
