#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Recognises a server by the text of its message. This is for servers other than llama-server whose prefix does not
/// identify them.
std::optional<LogKind> findOtherMessage(const LogPrefix& prefix);

void readOtherLine(LogRecorder& recorder, LogKind kind, const LogPrefix& prefix);

} // namespace twinbench
