#pragma once

// For the servers that tell of one request in several lines.

#include "models/logs/parse/log_recorder.h"

namespace twinbench {

/// A request begins on this line. `cachedTokens` is also handed to the cache proof.
LogOpenRequest& openRequest(LogRecorder& recorder, Logged<int> promptTokens = {}, Logged<int> cachedTokens = {});

/// The open request with the server's name `id`, which is opened if there is none.
LogOpenRequest& openRequestNamed(LogRecorder& recorder, std::string_view id);

/// Sets the counts of an open request, if they can both be true, and hands them to the cache proof.
void setPromptCounts(LogRecorder& recorder, LogOpenRequest& open, Logged<int> promptTokens, Logged<int> cachedTokens);

/// A request that ends on this line, with what `open` knows of it. `open` is removed.
LogRequest closeRequest(LogRecorder& recorder, const LogOpenRequest& open);

/// Ends the open requests that have shown no progress for `seconds`. Those that had shown some become partial ones.
void abandonRequests(LogRecorder& recorder, double seconds);

/// A line that says how far a prefill has come, but not whose it is.
struct PrefillProgress {
    int doneTokens = 0;
    int goalTokens = 0;
    bool isDone = false;
    /// How exact the log's clock is, in tenths of a second.
    quint8 stepTenths = 0;
};

/// Times a prefill by the log's clock, and records its request when it is done. One that overlaps another gets no time.
void advancePrefill(LogRecorder& recorder, const PrefillProgress& progress);

/// The time from the first token to the last at which `outputTokens` give the rate that the server printed.
std::optional<double> decodeMsAtRate(Logged<int> outputTokens, std::optional<double> tps);

void addLoggedDrafts(LogRecorder& recorder, std::optional<int> drafted, std::optional<int> accepted);

/// A prefill that has shown no progress for this long was cancelled.
constexpr double abandonedPrefillSeconds = 120;

} // namespace twinbench
