#pragma once

#include "models/logs/parse/log_stamp.h"

#include <string>

namespace twinbench {

/// A line, taken apart into what its wrappers said and the server's own message.
struct LogPrefix {
    LogCursor message;
    /// The outermost wall-clock stamp.
    LogStamp stamp;
    std::optional<double> uptime;
    /// Tells apart the containers, units and router children that share a file.
    size_t writer = 0;
    std::optional<int> pid;
    /// The server whose logger made the prefix, where that shows.
    std::optional<LogKind> kind;
    /// LM Studio's "2026-06-04 12:06:38 [DEBUG]", whose time holds for the lines below it.
    bool opensRecord = false;
    bool isError = false;
};

/// Takes off the prefixes of journald, docker, llama-server's router, LM Studio and each server's own logger.
LogPrefix peelLogLine(std::string_view line);

/// A JSON line of docker, journald or a llama-server of 2024 as the text line that it stands for; else empty.
std::string unwrapJsonLogLine(std::string_view line);

} // namespace twinbench
