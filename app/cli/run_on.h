#pragma once

#include <optional>

#include "app/cli/run_options.h"

class QCommandLineParser;

namespace twinbench {

/// `run --on`, and `run --resume` of what that fetched. Returns the exit code, or none if the run is this machine's.
std::optional<int> runOnOtherMachines(const QCommandLineParser& parser, const SearchOptions* search);

} // namespace twinbench
