#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command exportCommand();

} // namespace twinbench
