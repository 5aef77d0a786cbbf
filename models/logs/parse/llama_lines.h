#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Whether llama-server wrote the message. If an unknown wrapper put its own text in front, `prefix.message` is moved
/// past that text.
bool findLlamaMessage(LogPrefix& prefix);

/// Reads a line of llama-server, in the format of any version.
void readLlamaLine(LogRecorder& recorder, const LogPrefix& prefix);

} // namespace twinbench
