#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command logsCommand();

} // namespace twinbench
