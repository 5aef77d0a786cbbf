#pragma once

#include "models/common/result.h"
#include "models/conversation/conversation.h"

namespace twinbench {

/// Reads a trace of agentperf-local, WEKA or Mooncake, whichever its fields show it to be. With `mostTurns`, only the
/// first so many are taken. An error names the line, or the request within a file that is one object.
Result<Conversation> readTrace(const QString& content, std::optional<int> mostTurns = std::nullopt);

} // namespace twinbench
