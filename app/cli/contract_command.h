#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command contractCommand();

} // namespace twinbench
