#pragma once

#include "app/cli/command.h"

namespace twinbench {

class Session;

Command runCommand();
Command tuneCommand();

/// A planned cell was tried, and has no accepted trial. A search expects some to fail, so it is flawed only if its
/// baseline or all its candidates did.
bool isFlawed(const Session& session);

} // namespace twinbench
