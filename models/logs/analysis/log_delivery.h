#pragma once

#include "models/logs/analysis/log_scope.h"

#include <functional>

namespace twinbench {

/// One phase of one request on the time axis: when it began, how long it took, and the tokens that it produced.
struct LogWork {
    double from = 0;
    float seconds = 0;
    float tokens = 0;

    double to() const { return from + seconds; }
};

enum class LogPhase { decode, prefillAndDecode, httpRequest };

/// That phase of each request in the scope that has a time, in order of start. A decode counts n − 1 tokens, because
/// the first token is produced by the prefill.
std::vector<LogWork> logWork(const LogScope& scope, LogPhase phase);

/// Divides `range` wherever a request starts or ends, and visits each part that has running requests, in order, with
/// their number and their total tok/s.
void forEachLogStretch(const std::vector<LogWork>& work, Interval range,
                       const std::function<void(Interval stretch, int requests, double tps)>& visit);

/// Visits the whole seconds in which tokens were delivered, in order. One call covers `count` seconds from `first`,
/// each with `tokens` tokens.
void forEachLogSecond(const std::vector<LogWork>& work, Interval range,
                      const std::function<void(double first, double count, double tokens)>& visit);

constexpr std::array<int, 3> logPeakSeconds{1, 10, 60};

/// What the server delivered over time, to all its callers together.
struct LogDelivery {
    /// The highest mean tok/s over an interval of each length in `logPeakSeconds`.
    std::array<double, 3> bestTps{};
    /// The share of the time in which some request was decoding. It is a lower bound, since failed requests log no
    /// timing.
    double dutyCycle = 0;
    /// The share of the time in which some request was in prefill or decoding.
    double busyShare = 0;
    /// The mean number of requests decoding at once: the sum of decode times ÷ the time in which any request was
    /// decoding.
    double overlap = 0;
    /// All decoded tokens ÷ the time in which any request was decoding.
    double decodingTps = 0;
    /// Element n is the time in which exactly n requests were decoding, starting at n = 0.
    std::vector<double> secondsAtConcurrency;
};

/// None unless some request has both a decode time and a timestamp.
std::optional<LogDelivery> logDelivery(const LogScope& scope);

} // namespace twinbench
