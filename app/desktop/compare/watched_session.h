#pragma once

#include "models/compare/side_by_side.h"
#include "models/records/session_reader.h"

#include <atomic>

namespace twinbench {

/// A session file as it was last read. A value, so that a background job can bring it up to date.
struct WatchedSession {
    QString path;
    /// Null if it could not be read.
    SharedSession session;
    /// Why not, or what is damaged.
    QString problem;

    /// Reads only what a file that is being written has gained. False if nothing has changed.
    bool update(const std::atomic_bool& cancelled);

    qint64 size = -1;
    QDateTime changedAt;
    /// Present while it is being measured.
    std::optional<SessionReader> reader;
    /// The last bytes read, which tell a file that grew from one that was replaced.
    QByteArray ending;
};

} // namespace twinbench
