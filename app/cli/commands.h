#pragma once

#include <optional>

namespace twinbench {

/// Runs what the arguments ask for and returns the exit code, or nothing if they are for the window.
std::optional<int> runCommandLine(int& argc, char** argv);

} // namespace twinbench
