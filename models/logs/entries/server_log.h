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

/// Times are seconds: since the process started for `uptime`, else on the log's own wall clock since 1970.
/// Where the stamps lack the year or the date, the part that they lack is arbitrary and never shown.
enum class LogClock { none, uptime, timeOfDay, yearless, dated };

template <>
struct EnumNames<LogClock> {
    static constexpr std::array names{"none", "uptime", "time-of-day", "yearless", "dated"};
};

/// The gravest first.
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

/// Fewer tokens than this make no rate.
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

/// Where something stands in the log. Lines count from 1 and run on through all files.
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
    std::optional<double> prefillTps() const;
    std::optional<double> decodeTps() const;
    bool operator==(const LogRequest&) const = default;
};

struct LogIncident : LogPlace {
    LogTrouble trouble{};
    /// How many of the lines from first to last are about it.
    quint32 lines = 1;
    Logged<float> costMs;
    /// MiB of a checkpoint, the smallest batch of a KV exhaustion, requests failed by an exceeded context,
    /// ms a token of a slow prefill; else tokens.
    Logged<float> amount;

    bool operator==(const LogIncident&) const = default;
};

/// A completion request known only from an access line.
struct LogAccess : LogPlace {
    bool failed = false;
    Logged<float> durationMs;

    bool operator==(const LogAccess&) const = default;
};

/// vLLM's averages over some seconds, idle time included.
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
    /// It began because the wall clock went back, so its times may repeat those of the run before.
    bool steppedBack = false;
    /// A router, whose children do the work.
    bool isRouter = false;
    /// Some request is dated only to the second.
    bool isCoarse = false;

    bool operator==(const LogRun&) const = default;
};

struct LogSource {
    QString name;
    /// The number of lines in the files before it.
    quint32 linesBefore = 0;
    /// The same server wrote on in it after the file before was rotated.
    bool continues = false;
    /// Its first bytes, by which it is found again after rotation.
    QByteArray head;
    bool isKnownKind = false;
    /// Its path has since been seen to hold another file, which may well begin with the same banner.
    bool wasRotated = false;

    bool operator==(const LogSource&) const = default;
};

/// What is only counted.
struct LogTally {
    qint64 lines = 0;
    qint64 cacheUpdates = 0;
    double cacheUpdateMs = 0;
    qint64 kvRetryLines = 0;
    qint64 modelLoads = 0;
    Logged<double> modelLoadMs;
    /// Began, and were cancelled, failed or had not ended when the log did.
    qint64 untimedRequests = 0;
    qint64 unreadableTimings = 0;
    qint64 commandLineTimings = 0;
    /// Lines that journalctl replaced with “blob data”.
    qint64 hiddenLines = 0;
    /// Drafts that belong to no single request.
    qint64 draftedTokens = 0;
    qint64 acceptedTokens = 0;

    bool operator==(const LogTally&) const = default;
};

/// All that was read from some log files: numbers and places, and no text but each file's `head`.
/// Deques, because a vector that grows needs three times its size.
struct ServerLog {
    std::vector<LogSource> sources;
    std::set<LogKind> kinds;
    std::vector<LogRun> runs;
    std::deque<LogRequest> requests;
    std::deque<LogIncident> incidents;
    std::deque<LogAccess> accesses;
    std::deque<LogInterval> intervals;
    LogTally tally;
    /// Seconds east of UTC of the first stamp that names a zone. All are moved into it, so summer time makes no jump.
    std::optional<int> zone;
    /// Sentences about damaged or skipped files.
    QStringList damage;

    /// The file that holds a line. There must be one.
    const LogSource& sourceOf(quint32 line) const;
    bool operator==(const ServerLog&) const = default;
};

} // namespace twinbench
