#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Recognises a server by the text of its message. This is for servers other than llama-server whose prefix does not
/// identify them.
std::optional<LogKind> findOtherMessage(const LogPrefix& prefix);

void readOtherLine(LogRecorder& recorder, LogKind kind, const LogPrefix& prefix);

/// Reads an access line of Uvicorn, the web server inside vLLM. Other programs use Uvicorn too, so call this only for a
/// log that is known to be vLLM's.
void readUvicornLine(LogRecorder& recorder, LogCursor message);

} // namespace twinbench
