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

/// Yearless stamps are counted from this year, which has no 29 February.
constexpr int yearOfYearlessLogs = 1970;

/// ISO 8601 and its relatives, syslog's "May 23 01:44:51", "05-23 01:44:51", "01:44:51", or Unix time with a fraction.
LogStamp readLogStamp(LogCursor& cursor);

/// llama.cpp's minutes.seconds.milliseconds.microseconds since the process started, as seconds. Takes the level too.
std::optional<double> readLogUptime(LogCursor& cursor);

/// "54.3µs", "1.97s" or "1h2m3.5s", as milliseconds.
std::optional<double> readGoDuration(LogCursor& cursor);

} // namespace twinbench
