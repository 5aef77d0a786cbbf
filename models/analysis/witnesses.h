#pragma once

// A trial has several witnesses: its events, the server's counts and timers, the cache counter and the clock. Each
// function here holds some of them against the others, and its finding says which disagreed.

#include "models/analysis/finding.h"
#include "models/records/row_log.h"

namespace twinbench {

/// How many tokens a stream's events held.
struct TokenCount {
    /// Absent if the server counted nothing, or if no count is borne out.
    std::optional<int> streamed;
    /// All that the model wrote, with what was not sent.
    std::optional<int> generated;
    std::optional<Finding> finding;

    bool isDisputed() const { return finding && !streamed; }
};

/// Holds the server's counts against its events and the length that was asked for.
TokenCount checkTokenCount(const TrialRecord& trial);

/// Holds the server's timers against the clock. The trial's `timing` must rest on the checked count.
Findings checkTimers(const LoggedTrial& trial);

/// What the clock has shown of a prompt and its server.
struct PrefillTimes {
    /// The prompt's TTFT when it was new.
    qint64 whenNewUs = 0;
    /// The part of any TTFT that does not depend on the prompt.
    qint64 fixedUs = 0;
};

/// Whether a replay took as long as if nothing had been cached. None where the clock cannot tell.
std::optional<bool> tookAsLongAsNew(const LoggedTrial& replay, int cachedTokens, const PrefillTimes& times);

} // namespace twinbench
