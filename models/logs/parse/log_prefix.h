#pragma once

#include "models/logs/parse/log_stamp.h"

#include <string>

namespace twinbench {

enum class LogLevel { unknown, info, warning, error };

/// The level that a word or letter names, such as "WARN" or "W".
LogLevel logLevelOf(char firstLetter);

/// A log line, split into the server's own message and the information in the prefixes before it.
struct LogPrefix {
    LogCursor message;
    /// The outermost wall-clock stamp.
    LogStamp stamp;
    std::optional<double> uptime;
    /// A hash that identifies who wrote the line, among the containers, systemd units and router children that share a
    /// file.
    size_t writer = 0;
    std::optional<int> pid;
    /// The kind of server, if the format of the prefix reveals it.
    std::optional<LogKind> kind;
    /// The line starts a record of several lines, like LM Studio's "2026-06-04 12:06:38 [DEBUG]". Its time also applies
    /// to the lines below it.
    bool opensRecord = false;
    /// The innermost one.
    LogLevel level = LogLevel::unknown;
    /// The message is the quoted request of an access line, as Python's own web server writes it.
    bool isAccess = false;
};

/// If llama.cpp's uptime and level stand at `at`, the message becomes what follows them.
bool stripLogUptime(LogPrefix& prefix, LogCursor at);

/// Takes off the prefixes of journald, docker, llama-server's router, LM Studio and each server's own logger.
LogPrefix stripLogPrefixes(std::string_view line);

/// Converts a JSON line of docker, journald or a 2024 llama-server to the equivalent text line. Empty for any other
/// line.
std::string unwrapJsonLogLine(std::string_view line);

} // namespace twinbench
