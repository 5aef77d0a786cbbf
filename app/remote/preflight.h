#pragma once

#include "app/remote/protocol.h"
#include "models/compare/preflight_result.h"

#include <functional>

class QObject;

namespace twinbench {

struct MachineAnswer {
    QString host;
    Result<Resolution> resolution;
};

/// Sets the machines' answers side by side, and says what is missing or differs.
PreflightResult preflightResultOf(const Plan& plan, const std::vector<MachineAnswer>& answers);

/// Resolves every row on every machine, all at once. If `context` goes first, `done` is not called.
void checkMachines(const RunRequest& sweep, const QStringList& hosts, QObject* context,
                   std::function<void(PreflightResult)> done);

} // namespace twinbench
