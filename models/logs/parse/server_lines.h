#pragma once

// The readers that `other_lines.cpp` chooses from. Each server's are in a file of its own.

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

void readOllamaLine(LogRecorder& recorder, LogCursor message);

bool isLmStudioMessage(LogCursor message);
void readLmStudioLine(LogRecorder& recorder, LogCursor message);

bool isSplashMessage(LogCursor message);
void readSplashLine(LogRecorder& recorder, LogCursor message);

bool isMlxLmMessage(const LogPrefix& prefix);
void readMlxLmLine(LogRecorder& recorder, const LogPrefix& prefix);

bool isMlxVlmMessage(LogCursor message);
void readMlxVlmLine(LogRecorder& recorder, LogCursor message);

/// oMLX and Rapid-MLX began as copies of vllm-mlx, and all three sum a request up in much the same line. This tells
/// which wrote one that was pasted without its prefix.
std::optional<LogKind> kindOfSummaryLine(LogCursor message);
void readOmlxLine(LogRecorder& recorder, LogCursor message);
void readVllmMlxLine(LogRecorder& recorder, LogCursor message);

} // namespace twinbench
