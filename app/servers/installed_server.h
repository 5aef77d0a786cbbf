#pragma once

#include "models/plan/offered_settings.h"

#include <QObject>

#include <functional>

namespace twinbench {

/// Asks the server of the plan's first row what it is: a launched one through its help, an attached one over HTTP. It
/// calls back on `context`'s thread, unless that is gone by then.
void askInstalledServer(const Plan& plan, const QString& apiKey, QObject* context,
                        const std::function<void(Result<InstalledServer>)>& done);

} // namespace twinbench
