#pragma once

#include "models/logs/analysis/log_delivery.h"

namespace twinbench {

struct LogSpread {
    qint64 count = 0;
    double median = 0;
    double p10 = 0;
    double p90 = 0;
    double max = 0;
};

/// The requests whose whole prompt had more than half of `upTo` tokens, and no more than that. The first has all below.
struct LogContextBand {
    qint64 upTo = 0;
    qint64 requests = 0;
    double medianTokens = 0;
    std::optional<LogSpread> decodeTps;
    std::optional<LogSpread> prefillTps;
};

struct LogTroubleSum {
    LogTrouble trouble{};
    qint64 count = 0;
    qint64 lines = 0;
    /// Of the incidents that show one.
    std::optional<double> costMs;
    /// `LogIncident::amount`, of those that show one.
    std::optional<Interval> amountRange;
    double amountSum = 0;
    /// Indices of the first few.
    std::vector<size_t> examples;
    /// Trouble comes in bursts, so this counts the short blocks of time that had any.
    qint64 bursts = 0;
};

struct LogSummary {
    /// Those that logged a timing.
    qint64 requests = 0;
    qint64 shortDecodes = 0;
    qint64 shortPrefills = 0;
    qint64 undatedRequests = 0;
    /// The time that the log covers.
    std::optional<double> seconds;

    std::optional<LogSpread> decodeTps;
    std::optional<LogSpread> prefillTps;
    /// Of the requests that had the server to themselves.
    std::optional<LogSpread> aloneDecodeTps;
    std::vector<LogContextBand> byContext;
    std::optional<LogDelivery> delivery;

    /// Sums over the requests that show both.
    std::optional<double> prefillMs;
    std::optional<double> decodeMs;
    std::optional<double> cachedShare;
    qint64 requestsWithCacheCount = 0;
    std::optional<double> draftAcceptance;

    qint64 httpRequests = 0;
    qint64 failedHttpRequests = 0;
    std::optional<LogSpread> httpMs;

    /// vLLM's averages, over the windows in which they are above zero.
    qint64 intervals = 0;
    std::optional<LogSpread> intervalGenerationTps;
    std::optional<LogSpread> intervalPromptTps;
    std::optional<int> mostRunning;

    /// Only the kinds that occurred.
    std::vector<LogTroubleSum> trouble;

    std::optional<double> prefillShare() const;
    const LogTroubleSum* find(LogTrouble kind) const;
};

LogSummary summariseLog(const LogScope& scope);

} // namespace twinbench
