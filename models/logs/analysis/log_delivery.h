#pragma once

#include "models/logs/analysis/log_scope.h"

#include <functional>

namespace twinbench {

/// Some work on the time axis.
struct LogWork {
    double from = 0;
    float seconds = 0;
    float tokens = 0;

    double to() const { return from + seconds; }
};

enum class LogPhase { decode, prefillAndDecode, httpRequest };

/// The work of each dated request in the scope, in order of its start. A decode has n − 1 tokens: the first ends the
/// prefill.
std::vector<LogWork> logWork(const LogScope& scope, LogPhase phase);

/// Visits, in order, each stretch of `range` in which the same requests are at work.
void forEachLogStretch(const std::vector<LogWork>& work, Interval range,
                       const std::function<void(Interval stretch, int requests, double tps)>& visit);

/// Visits, in order, the whole seconds in which tokens were delivered. `count` seconds in a row have `tokens` each.
void forEachLogSecond(const std::vector<LogWork>& work, Interval range,
                      const std::function<void(double first, double count, double tokens)>& visit);

constexpr std::array<int, 3> logPeakSeconds{1, 10, 60};

/// What the server delivered over time, to all its callers together.
struct LogDelivery {
    /// Tokens a second, for each of `logPeakSeconds`.
    std::array<double, 3> bestTps{};
    /// The share of the time in which some request was decoding: a floor.
    double dutyCycle = 0;
    /// The same with prefill.
    double busyShare = 0;
    /// Σ decode time ÷ the time in which any request was decoding.
    double overlap = 0;
    /// Tokens ÷ that same time.
    double decodingTps = 0;
    /// By the number of requests that were decoding, from none.
    std::vector<double> secondsAtConcurrency;
};

/// Empty unless some request has a decode window on a clock.
std::optional<LogDelivery> logDelivery(const LogScope& scope);

} // namespace twinbench
