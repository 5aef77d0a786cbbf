#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// The server that wrote the message, among those that are not llama-server and have no prefix of their own.
std::optional<LogKind> findOtherMessage(const LogPrefix& prefix);

void readOtherLine(LogRecorder& recorder, LogKind kind, const LogPrefix& prefix);

/// The access line of the web server inside vLLM, which alone does not show whose log this is.
void readUvicornLine(LogRecorder& recorder, LogCursor message);

} // namespace twinbench
