#pragma once

#include "app/cli/command.h"

namespace twinbench {

class Session;

Command runCommand();

/// A planned cell was tried, and has no accepted trial.
bool hasFailedCell(const Session& session);

} // namespace twinbench
