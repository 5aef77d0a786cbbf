#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// The plan with what its `paths_on` names for this host in place of each path, folder, model id or URL.
Plan planOnHost(Plan plan, const QString& host);

/// On the remote machine: the plan with this machine's home folder in place of `askingHome`.
Plan planAtHome(Plan plan, const QString& askingHome);

} // namespace twinbench
