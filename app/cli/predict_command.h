#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command predictCommand();

} // namespace twinbench
