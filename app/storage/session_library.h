#pragma once

#include "models/library/session_entry.h"

#include <QStringList>

#include <atomic>

namespace twinbench {

/// The sessions in the library folder and at `otherPaths`, newest first, then the examples. It reads only the files
/// that changed since the last scan, but keep it off the window's thread.
QList<SessionEntry> scanLibrary(const QStringList& otherPaths, const std::atomic_bool& cancelled);

} // namespace twinbench
