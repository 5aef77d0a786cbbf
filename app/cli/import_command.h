#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command importCommand();

} // namespace twinbench
