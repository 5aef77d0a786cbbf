#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command compareCommand();

} // namespace twinbench
