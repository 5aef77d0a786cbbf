#pragma once

#include "app/storage/session_follower.h"
#include "models/session/shared_session.h"

#include <atomic>

namespace twinbench {

/// A session file as it was last read. A value, so that a background job can bring it up to date.
struct WatchedSession {
    QString path;
    /// Null if it could not be read.
    SharedSession session;
    /// Why not, or what is damaged.
    QString problem;
    SessionFollower follower{path};

    /// Reads only what the file has gained, unless it was replaced. False if nothing has changed.
    bool update(const std::atomic_bool& cancelled);
    bool isBeingMeasured() const { return follower.isBeingWritten(); }
};

} // namespace twinbench
