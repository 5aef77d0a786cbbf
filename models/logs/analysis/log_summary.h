#pragma once

#include "models/logs/analysis/log_delivery.h"

namespace twinbench {

struct LogDistribution {
    qint64 count = 0;
    double median = 0;
    double p10 = 0;
    double p90 = 0;
    double max = 0;
};

/// The requests whose whole prompt has more than `upTo` ÷ 2 tokens and at most `upTo`. The lowest band also holds all
/// shorter prompts.
struct LogContextBand {
    qint64 upTo = 0;
    qint64 requests = 0;
    double medianTokens = 0;
    std::optional<LogDistribution> decodeTps;
    std::optional<LogDistribution> prefillTps;
    std::optional<LogDistribution> ttftMs;
    std::optional<LogDistribution> promptOverTtftTps;
};

/// The requests of which the log has only progress lines.
struct LogPartials {
    qint64 count = 0;
    std::optional<LogDistribution> decodeTps;
    std::optional<LogDistribution> prefillTps;
    /// The log has no other requests, so its figures are those of these.
    bool areAll = false;
};

/// The totals of all incidents of one kind.
struct LogTroubleSum {
    LogTrouble trouble{};
    qint64 count = 0;
    qint64 lines = 0;
    /// The total time lost, over the incidents for which the log gives one.
    std::optional<double> costMs;
    /// The range and sum of `LogIncident::amount`, over the incidents that have one.
    std::optional<Interval> amountRange;
    double amountSum = 0;
    /// The first few incidents, as indices into `ServerLog::incidents`.
    std::vector<size_t> examples;
    /// The number of short blocks of time that had an incident. Incidents come in bursts, so this is nearer to the
    /// number of independent events than `count` is.
    qint64 bursts = 0;
};

struct LogSummary {
    /// The requests that logged a timing.
    qint64 requests = 0;
    qint64 shortDecodes = 0;
    qint64 shortPrefills = 0;
    qint64 undatedRequests = 0;
    /// Requests that logged enough output for a decode rate, but no decode time.
    qint64 untimedDecodes = 0;
    LogPartials partials;
    /// The time that the log covers.
    std::optional<double> seconds;

    std::optional<LogDistribution> decodeTps;
    std::optional<LogDistribution> prefillTps;
    std::optional<LogDistribution> ttftMs;
    /// TTFT is only exact to this. 0 if the server timed it.
    double ttftStepMs = 0;
    /// TTFT runs from a request's arrival, and not from when the server began on it.
    bool ttftIncludesQueue = false;
    std::optional<LogDistribution> promptOverTtftTps;
    /// The decode rate of the requests during whose decode no other request ran.
    std::optional<LogDistribution> aloneDecodeTps;
    std::vector<LogContextBand> byContext;
    std::optional<LogDelivery> delivery;

    /// Total prefill and decode time, over the requests that logged both.
    std::optional<double> prefillMs;
    std::optional<double> decodeMs;
    std::optional<double> cachedShare;
    /// Prompts whose cached tokens are not logged were counted as having none. oMLX logs only its cache hits.
    bool cachedShareIsFloor = false;
    qint64 requestsWithCacheCount = 0;
    std::optional<double> draftAcceptance;

    qint64 httpRequests = 0;
    qint64 failedHttpRequests = 0;
    std::optional<LogDistribution> httpMs;
    std::optional<LogDistribution> wholeTps;

    /// The number of vLLM's logging intervals, and the distributions of their average rates, leaving out rates of zero.
    qint64 intervals = 0;
    std::optional<LogDistribution> intervalGenerationTps;
    std::optional<LogDistribution> intervalPromptTps;
    std::optional<int> mostRunning;

    /// Only the kinds that occurred.
    std::vector<LogTroubleSum> trouble;

    std::optional<double> prefillShare() const;
    const LogTroubleSum* find(LogTrouble kind) const;
};

LogSummary summariseLog(const LogScope& scope);

} // namespace twinbench
