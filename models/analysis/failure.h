#pragma once

#include "models/analysis/finding.h"
#include "models/records/row_log.h"

namespace twinbench {

/// Why a request gave nothing that can be measured. None if it did give something.
std::optional<Finding> failureOf(const LoggedTrial& trial);

/// Whether the reply is broken or empty, which the server's log or its next reply may explain.
bool brokeOff(const TrialRecord& trial);

/// Whether a prompt of random ids failed in mid-reply. llama-server does that when the model answers them with bytes
/// that are not text, and the same request in words then works.
bool chokedOnTokenIds(const TrialRecord& trial);

/// Whether a server's words say that it ran out of memory.
bool saysOutOfMemory(const QString& message);
/// The same, or words that usually mean it without saying so.
bool suggestsOutOfMemory(const QString& message);
bool saysOverContext(const QString& message);

} // namespace twinbench
