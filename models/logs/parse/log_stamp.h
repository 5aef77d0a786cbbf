#pragma once

#include "models/logs/entries/server_log.h"
#include "models/logs/parse/log_cursor.h"

namespace twinbench {

/// A wall-clock time as a log wrote it.
struct LogStamp {
    LogClock clock = LogClock::none;
    double seconds = 0;
    /// Seconds east of UTC.
    std::optional<int> zone;
    bool isCoarse = true;

    explicit operator bool() const { return clock != LogClock::none; }
};

/// The year that is assumed for timestamps without one. It is not a leap year.
constexpr int yearOfYearlessLogs = 1970;

/// ISO 8601 and its relatives, syslog's "May 23 01:44:51", "05-23 01:44:51", "01:44:51", "23/May/2026 01:44:51", or
/// Unix time with a fraction.
LogStamp readLogStamp(LogCursor& cursor);

/// Reads llama.cpp's uptime, written as minutes.seconds.milliseconds.microseconds, and stops at the letter of its
/// level. Returns seconds.
std::optional<double> readLogUptime(LogCursor& cursor);

/// "54.3µs", "1.97s" or "1h2m3.5s", as milliseconds.
std::optional<double> readGoDuration(LogCursor& cursor);

} // namespace twinbench
