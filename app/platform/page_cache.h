#pragma once

#include <QStringList>

#include <optional>

namespace twinbench {

/// The share of these files' pages that is in memory, from 0 to 1. None if that cannot be known for all of them.
std::optional<double> pageCacheShare(const QStringList& paths);

/// Needs no root. Pages that a running process has mapped stay, so check with `pageCacheShare`.
void evictFromPageCache(const QStringList& paths);

} // namespace twinbench
