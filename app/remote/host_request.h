#pragma once

#include "app/runner/run_request.h"

namespace twinbench {

/// The request as one host gets it. Typed API keys, the machine's name and `needsIdleMachine` are about this machine,
/// so only “local” keeps them. Any other host is named as it was typed.
RunRequest requestForHost(RunRequest sweep, const QString& host);

/// The same with the plan's paths for that host, and the keys that the plan names by variable.
RunRequest sweepOnHost(RunRequest sweep, const QString& host);

/// The shell that ssh starts has not read the profile that sets these variables there, so they are read here.
void addKeysFromEnvironment(TextMap& keys, const Plan& plan);

} // namespace twinbench
