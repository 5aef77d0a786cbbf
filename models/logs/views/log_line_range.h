#pragma once

#include "models/logs/entries/server_log.h"

namespace twinbench {

/// The log lines that a table row or a chart point came from, numbered through all files.
struct LogLineRange {
    quint32 first = 0;
    quint32 last = 0;
    /// The request's task id, which distinguishes its lines from those of other slots in the same range.
    Logged<int> task;

    bool operator==(const LogLineRange&) const = default;
};

inline LogLineRange linesOf(const LogRequest& request)
{
    return {request.firstLine, request.lastLine, request.task};
}

struct LogExcerptLine {
    /// The line's number in its own file. 0 marks a gap where lines are left out.
    quint32 number = 0;
    QString words;
    bool isOwn = false;
};

using LogExcerpt = std::vector<LogExcerptLine>;

} // namespace twinbench
