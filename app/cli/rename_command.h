#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command renameCommand();

} // namespace twinbench
