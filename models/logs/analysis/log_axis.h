#pragma once

#include "models/common/statistics.h"
#include "models/logs/entries/server_log.h"

namespace twinbench {

/// Puts a log's runs on one time axis. Runs that share a wall clock keep it; the others are laid end to end.
class LogAxis {
public:
    explicit LogAxis(const ServerLog& log);

    /// `uptime` when runs lie end to end.
    LogClock clock() const { return m_clock; }
    std::optional<double> timeOf(const LogPlace& place) const;
    std::optional<double> startOf(size_t run) const { return m_starts[run]; }
    /// From the first stamp to the last.
    std::optional<Interval> extent() const;
    /// How much of `range` some run covers.
    double secondsWithin(Interval range) const;
    /// Where a run begins whose clock is unrelated to that of the run before.
    const std::vector<double>& seams() const { return m_seams; }
    /// Two runs cover the same stretch of a wall clock.
    bool hasOverlap() const { return m_hasOverlap; }

private:
    LogClock m_clock = LogClock::none;
    std::vector<std::optional<double>> m_offsets;
    std::vector<std::optional<double>> m_starts;
    std::vector<Interval> m_covered;
    std::vector<double> m_seams;
    bool m_hasOverlap = false;
};

/// A time with only the parts that the log names: "2026-02-18 10:54:38", "May 23 01:44:51", "14:02:11", or "0:21:41" of
/// uptime.
QString logTimeText(LogClock clock, double seconds);

} // namespace twinbench
