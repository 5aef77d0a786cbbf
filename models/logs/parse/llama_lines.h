#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Whether llama-server wrote the message. Behind a wrapper that is not known, moves `prefix` on to where it begins.
bool findLlamaMessage(LogPrefix& prefix);

/// llama-server's lines, of every generation.
void readLlamaLine(LogRecorder& recorder, const LogPrefix& prefix);

} // namespace twinbench
