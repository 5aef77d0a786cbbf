#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command probeCommand();

/// Hidden: the CPU's share of a probe, in a process of its own. It prints a line for each repeat.
Command cpuProbeCommand();

} // namespace twinbench
