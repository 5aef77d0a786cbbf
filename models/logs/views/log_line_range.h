#pragma once

#include "models/logs/entries/server_log.h"

namespace twinbench {

/// The lines behind a row of a table or a point of a chart, counted through all files.
struct LogLineRange {
    quint32 first = 0;
    quint32 last = 0;
    /// Tells its own lines from those of other slots between them.
    Logged<int> task;

    bool operator==(const LogLineRange&) const = default;
};

inline LogLineRange linesOf(const LogRequest& request)
{
    return {request.firstLine, request.lastLine, request.task};
}

struct LogExcerptLine {
    /// In its file. 0 stands for lines that are left out.
    quint32 number = 0;
    QString words;
    bool isOwn = false;
};

using LogExcerpt = std::vector<LogExcerptLine>;

} // namespace twinbench
