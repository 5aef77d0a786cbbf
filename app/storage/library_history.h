#pragma once

#include "models/compare/launch_history.h"

#include <atomic>

namespace twinbench {

/// The repeats that the library holds for the machines of the sessions that are compared, which are named by their
/// first runs. It reads the latest 20 sessions of each machine, and up to 64 MiB, so keep it off the window's thread.
LaunchHistory loadLaunchHistory(const QList<RunRecord>& compared, const std::atomic_bool* cancelled = nullptr);
LaunchHistory loadLaunchHistory(const QList<const Session*>& compared, const std::atomic_bool* cancelled = nullptr);

} // namespace twinbench
