#pragma once

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

enum class LogAlarm { none, error, outOfMemory };

/// Judges a line of any server by its level and its words.
LogAlarm alarmOf(const LogPrefix& prefix);

/// The current line says that memory ran out. The error lines around it become part of the same incident.
void noteOutOfMemory(LogRecorder& recorder);

/// The current line looks like an error, and no reader knew it.
void noteUnreadError(LogRecorder& recorder, LogCursor message);

/// The current line has no level and no known writer, as in a stack trace. It does not part the errors around it.
void noteUnmarkedLine(LogRecorder& recorder);

/// Both can tell of the same failure, so they are counted apart.
enum class FailureSource { engine, accessLog };

/// The current line says that a request failed. If memory has just run out, that is the cost of it.
void noteFailedRequest(LogRecorder& recorder, FailureSource source);

} // namespace twinbench
