#pragma once

#include "models/common/names.h"

#include <QByteArray>

#include <array>
#include <deque>
#include <optional>
#include <set>
#include <vector>

namespace twinbench {

enum class LogKind { llamaServer, ollama, lmStudio, llamaSwap, splash, mlxLm, vllm };

template <>
struct EnumNames<LogKind> {
    static constexpr std::array names{"llama-server", "Ollama",        "LM Studio", "llama-swap",
                                      "Splash",       "mlx_lm.server", "vLLM"};
};

/// What a log's timestamps tell. Times are in seconds: since the process started for `uptime`, otherwise since 1970 on
/// the log's own wall clock. If timestamps lack the year or the date, an arbitrary one is used and never shown.
enum class LogClock { none, uptime, timeOfDay, yearless, dated };

template <>
struct EnumNames<LogClock> {
    static constexpr std::array names{"none", "uptime", "time-of-day", "yearless", "dated"};
};

/// The kinds of problem that are found in logs, the most serious first.
enum class LogTrouble : quint8 {
    contextExceeded,
    oversizePrompt,
    truncation,
    kvExhaustion,
    slowPrefill,
    reprocessing,
    slowCacheUpdate,
    modelReload,
    checkpoint
};

template <>
struct EnumNames<LogTrouble> {
    static constexpr std::array names{"context-exceeded",  "oversize-prompt", "truncated",
                                      "kv-exhaustion",     "slow-prefill",    "prompt-reprocessed",
                                      "slow-cache-update", "model-reloaded",  "context-checkpoint"};
};

/// A request with fewer tokens than this is left out of the rates: its time is mostly fixed overhead.
constexpr int fewestTokensForLogRate = 8;
constexpr int slowCacheUpdateMs = 100;
constexpr int slowPrefillMsPerToken = 100;

/// An optional for values that are never negative, at half the size. A large log holds millions.
template <class T>
class Logged {
public:
    Logged() = default;
    Logged(T value) : m_value(value) {}
    Logged(std::optional<T> value) : m_value(value.value_or(-1)) {}

    explicit operator bool() const { return m_value >= 0; }
    T operator*() const { return m_value; }
    std::optional<T> get() const { return *this ? std::optional(m_value) : std::nullopt; }
    T orZero() const { return *this ? m_value : 0; }
    bool operator==(const Logged&) const = default;

private:
    T m_value = -1;
};

/// The position of an entry in the log. Lines are numbered from 1, continuously through all files.
struct LogPlace {
    Logged<double> time;
    quint32 run = 0;
    quint32 firstLine = 0;
    quint32 lastLine = 0;

    bool operator==(const LogPlace&) const = default;
};

/// A request that logged a timing. Its `time` is its end.
struct LogRequest : LogPlace {
    Logged<int> slot;
    Logged<int> task;
    /// Prompt tokens that were not served from cache.
    Logged<int> processedTokens;
    Logged<int> cachedTokens;
    Logged<int> outputTokens;
    Logged<int> draftedTokens;
    Logged<int> acceptedTokens;
    Logged<double> prefillMs;
    /// From the first token to the last.
    Logged<double> decodeMs;

    std::optional<int> promptTokens() const;
    /// From when the server began on the request. A log does not show the wait in a queue before that.
    std::optional<double> ttftMs() const { return prefillMs.get(); }
    std::optional<double> prefillTps() const;
    std::optional<double> decodeTps() const;
    bool operator==(const LogRequest&) const = default;
};

/// One occurrence of a problem, which can span several lines.
struct LogIncident : LogPlace {
    LogTrouble trouble{};
    /// How many of the lines from `firstLine` to `lastLine` belong to this incident.
    quint32 lines = 1;
    Logged<float> costMs;
    /// Its meaning depends on `trouble`: MiB for a checkpoint, the smallest batch size for a KV exhaustion, failed
    /// requests for an exceeded context, ms per token for a slow prefill, and tokens for the others.
    Logged<float> amount;

    bool operator==(const LogIncident&) const = default;
};

/// A completion request that is known only from a line of the HTTP access log.
struct LogAccess : LogPlace {
    bool failed = false;
    Logged<float> durationMs;

    bool operator==(const LogAccess&) const = default;
};

/// The averages that vLLM logs about every 10 seconds. They cover all requests together, and include idle time.
struct LogInterval : LogPlace {
    Logged<int> running;
    Logged<int> waiting;
    double promptTps = 0;
    double generationTps = 0;
    Logged<double> cacheHitPercent;

    bool operator==(const LogInterval&) const = default;
};

/// The lines of one server process, on one clock.
struct LogRun {
    LogClock clock = LogClock::none;
    double from = 0;
    double to = 0;
    quint32 firstLine = 0;
    bool isRestart = false;
    /// This run was started because the wall clock went back, so its times may repeat those of the run before.
    bool steppedBack = false;
    /// llama-server in router mode, which passes requests on to child servers.
    bool isRouter = false;
    /// Some request's timestamp is only exact to the second.
    bool isCoarse = false;

    bool operator==(const LogRun&) const = default;
};

/// One file of the log.
struct LogSource {
    QString name;
    /// The number of lines in the files before it.
    quint32 linesBefore = 0;
    /// This file continues the one before, which was rotated while the server kept running.
    bool continues = false;
    /// Its first bytes, which identify the file after rotation has renamed it.
    QByteArray head;
    bool isKnownKind = false;
    /// Another file has since taken its path. That file may begin with the same start-up banner, so `head` cannot tell
    /// the two apart.
    bool wasRotated = false;

    bool operator==(const LogSource&) const = default;
};

/// Totals of things that are counted but not stored one by one.
struct LogTally {
    qint64 lines = 0;
    qint64 cacheUpdates = 0;
    double cacheUpdateMs = 0;
    qint64 kvRetryLines = 0;
    qint64 modelLoads = 0;
    Logged<double> modelLoadMs;
    /// Requests that began but logged no timing: they were cancelled, failed, or were still running when the log ended.
    qint64 untimedRequests = 0;
    qint64 unreadableTimings = 0;
    qint64 commandLineTimings = 0;
    /// Lines that journalctl replaced with “blob data”.
    qint64 hiddenLines = 0;
    /// Speculative decoding counts that the server logs as totals, not for each request.
    qint64 draftedTokens = 0;
    qint64 acceptedTokens = 0;

    bool operator==(const LogTally&) const = default;
};

/// Everything read from some log files. It holds numbers and line positions, and none of the log's text except each
/// file's `head`.
/// Entries are in deques, because a growing vector briefly needs three times its size in memory.
struct ServerLog {
    std::vector<LogSource> sources;
    std::set<LogKind> kinds;
    std::vector<LogRun> runs;
    std::deque<LogRequest> requests;
    std::deque<LogIncident> incidents;
    std::deque<LogAccess> accesses;
    std::deque<LogInterval> intervals;
    LogTally tally;
    /// The UTC offset, in seconds, of the first timestamp that has one. All times are converted to it, so that a change
    /// to or from summer time causes no jump.
    std::optional<int> zone;
    /// Sentences about damaged or skipped files.
    QStringList damage;
    /// A warning for each file that has bytes that are not UTF-8.
    QStringList undecoded;

    /// The file that holds a line. `sources` must not be empty.
    const LogSource& sourceOf(quint32 line) const;
    bool operator==(const ServerLog&) const = default;
};

} // namespace twinbench
