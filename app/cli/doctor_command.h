#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command doctorCommand();

} // namespace twinbench
