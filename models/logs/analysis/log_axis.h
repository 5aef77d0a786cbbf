#pragma once

#include "models/common/statistics.h"
#include "models/logs/entries/server_log.h"

namespace twinbench {

/// Puts a log's runs (`LogRun`) on one time axis, in seconds. Runs that share a wall clock keep their times; runs on
/// unrelated clocks are laid end to end.
class LogAxis {
public:
    explicit LogAxis(const ServerLog& log);

    /// The kind of clock that the axis shows. It is `uptime` when runs are laid end to end.
    LogClock clock() const { return m_clock; }
    std::optional<double> timeOf(const LogPlace& place) const;
    std::optional<double> startOf(size_t run) const { return m_starts[run]; }
    /// From the first timestamp to the last. None if the log has no timestamps.
    std::optional<Interval> extent() const;
    /// The seconds of `range` during which a server was running.
    double secondsWithin(Interval range) const;
    /// The times on the axis at which a run begins whose clock is unrelated to that of the run before.
    const std::vector<double>& clockChanges() const { return m_clockChanges; }
    /// Whether two runs cover the same period of a wall clock.
    bool hasOverlap() const { return m_hasOverlap; }

private:
    LogClock m_clock = LogClock::none;
    std::vector<std::optional<double>> m_offsets;
    std::vector<std::optional<double>> m_starts;
    std::vector<Interval> m_covered;
    std::vector<double> m_clockChanges;
    bool m_hasOverlap = false;
};

/// Formats a time with only the parts that the log's clock has: "2026-02-18 10:54:38", "May 23 01:44:51", "14:02:11",
/// or an uptime such as "0:21:41".
QString logTimeText(LogClock clock, double seconds);

} // namespace twinbench
