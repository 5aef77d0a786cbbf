#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command serversCommand();

} // namespace twinbench
