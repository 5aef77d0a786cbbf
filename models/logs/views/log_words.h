#pragma once

#include "models/logs/analysis/log_comparison.h"

namespace twinbench {

QString logSpanText(double seconds);

/// A TTFT, or "under 1 s" where it is less than the log's clock can tell.
QString logTtftText(const LogSummary& summary, double milliseconds);
/// Whether the log's TTFT holds the wait in a queue: "without any wait in a queue", or "with…".
QString logQueueText(const LogSummary& summary);

/// "llama-server", or "Ollama, llama-server".
QStringList logKindNames(const ServerLog& log);

/// The names of its files.
QString logTitle(const ServerLog& log);
/// A sentence on where a chart's data come from.
QString logCaption(const ServerLog& log);

/// "634–710", with the file's name in front if there are several.
QString logLinesText(const ServerLog& log, const LogPlace& place);

QString troubleTitle(LogTrouble trouble);
/// What the incidents cost in time, memory or failed requests, in words.
QString troubleCost(const LogTroubleSum& sum);
QString incidentCost(const LogIncident& incident);
/// The setting to try, on the servers that wrote this log.
QString troubleAdvice(LogTrouble trouble, const ServerLog& log);

/// A sentence on which kinds of trouble were looked for, which depends on what the log's servers can show.
QString soughtTroubleText(const ServerLog& log);
QString noTroubleText(const ServerLog& log, const LogSummary& summary);

QString logVerdictText(const LogTroubleChange& change);
/// The cautions to show with a comparison. If it is too early to call some trouble gone, the first says so, and how
/// long to wait.
QStringList logCautions(const LogComparison& comparison);

} // namespace twinbench
