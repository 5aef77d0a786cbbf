#pragma once

#include "models/logs/analysis/log_summary.h"

namespace twinbench {

/// Warnings to show before the figures: what the log lacks, damage to it, and whether rates pool several runs or
/// models.
QStringList logWarnings(const ServerLog& log, const LogAxis& axis, const LogSummary& summary);

/// The warnings, then what was left out and why.
QStringList logNotes(const ServerLog& log, const LogAxis& axis, const LogSummary& summary);

/// Why there is no throughput over time, and what would give it.
QString noDeliveryText(const ServerLog& log, const LogSummary& summary);

} // namespace twinbench
