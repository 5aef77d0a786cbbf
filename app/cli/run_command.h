#pragma once

#include "app/cli/command.h"

namespace twinbench {

Command runCommand();

} // namespace twinbench
