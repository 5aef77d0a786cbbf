#pragma once

#include "app/cli/command.h"

namespace twinbench {

/// Every subcommand, in the order of --help.
QList<Command> allCommands();

} // namespace twinbench
