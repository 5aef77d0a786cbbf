#pragma once

#include "models/tuning/standings.h"

namespace twinbench {

/// For a shell: what starts the server as the winner had it, or else the baseline. For an attached server, a request
/// with its fields. Empty before that row has begun.
QString bestCommand(const Session& session, const TuningResult& result);

} // namespace twinbench
