#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// Whether the message holds a POST to a route that generates text.
bool isCompletionRoute(LogCursor message);

/// The status in `"POST /v1/completions HTTP/1.1" 200`. None for any other route.
std::optional<int> completionStatus(LogCursor message);

/// Records how a completion request was answered.
void addAnswer(LogRecorder& recorder, std::optional<int> status, std::optional<double> milliseconds = std::nullopt);

/// Records a request that the server summed up when it ended. Its access line, if there is one, is the same request.
void addSummedUpAnswer(LogRecorder& recorder, double milliseconds, int outputTokens);

/// Reads a line of Uvicorn, the web server inside several of the servers. It reads nothing unless `server` is one.
void readUvicornLine(LogRecorder& recorder, LogKind server, LogCursor message);

} // namespace twinbench
