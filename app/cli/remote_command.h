#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command remoteCommand();

} // namespace twinbench
