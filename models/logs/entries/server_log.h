#pragma once

#include "models/common/names.h"

#include <QByteArray>

#include <array>
#include <deque>
#include <optional>
#include <set>
#include <vector>

namespace twinbench {

enum class LogKind { llamaServer, ollama, lmStudio, llamaSwap, splash, mlxLm, vllm, oMlx, vllmMlx, rapidMlx, mlxVlm };

template <>
struct EnumNames<LogKind> {
    static constexpr std::array names{"llama-server", "Ollama", "LM Studio", "llama-swap", "Splash", "mlx_lm.server",
                                      "vLLM",         "oMLX",   "vllm-mlx",  "Rapid-MLX",  "mlx-vlm"};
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
    outOfMemory,
    contextExceeded,
    oversizePrompt,
    truncation,
    kvExhaustion,
    slowPrefill,
    reprocessing,
    slowCacheUpdate,
    modelReload,
    /// Lines that look like errors, and are none of the kinds above.
    unreadError,
    checkpoint
};

template <>
struct EnumNames<LogTrouble> {
    static constexpr std::array names{"out-of-memory",  "context-exceeded", "oversize-prompt",    "truncated",
                                      "kv-exhaustion",  "slow-prefill",     "prompt-reprocessed", "slow-cache-update",
                                      "model-reloaded", "unread-error",     "context-checkpoint"};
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
    /// The length of the prompt, where it is not the sum of the processed and the cached tokens.
    Logged<int> wholePromptTokens;
    /// The log has only progress lines of it. Its counts and times are those of the part that they cover.
    bool isPartial = false;
    /// `prefillMs` is only exact to this many tenths of a second.
    quint8 prefillStepTenths = 0;
    Logged<double> prefillMs;
    /// From the first token to the last.
    Logged<double> decodeMs;

    std::optional<int> promptTokens() const;
    std::optional<double> ttftMs() const { return isPartial ? std::nullopt : prefillMs.get(); }
    std::optional<double> prefillTps() const;
    /// Prompt ÷ TTFT, for a request whose use of the cache is unknown. A cache hit makes it far higher than prefill.
    std::optional<double> promptOverTtftTps() const;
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
    /// requests for an exceeded context or lack of memory, ms per token for a slow prefill, and tokens for the others.
    Logged<float> amount;

    bool operator==(const LogIncident&) const = default;
};

/// A completion request that is known from a line of the HTTP access log, or from a line that sums it up.
struct LogAccess : LogPlace {
    bool failed = false;
    Logged<float> durationMs;
    Logged<int> outputTokens;

    /// Output ÷ the whole duration, prefill included.
    std::optional<double> wholeTps() const;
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
    qint64 partialRequests = 0;
    /// The partial requests that are also among `untimedRequests`.
    qint64 untimedPartials = 0;
    /// The different models that requests named.
    qint64 namedModels = 0;
    qint64 unreadableTimings = 0;
    qint64 commandLineTimings = 0;
    /// Lines that journalctl replaced with “blob data”.
    qint64 hiddenLines = 0;
    /// Speculative decoding counts that the server logs as totals, not for each request.
    qint64 draftedTokens = 0;
    qint64 acceptedTokens = 0;

    bool operator==(const LogTally&) const = default;
};

/// The first line of an `unreadError` incident.
struct LogQuote {
    size_t incident = 0;
    QString words;

    bool operator==(const LogQuote&) const = default;
};

/// Everything read from some log files. It holds numbers and line positions, and none of the log's text except each
/// file's `head` and the `quotes`.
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
    /// The first few different errors, to show to the analyst. They may hold paths or prompts, so no export has them.
    std::vector<LogQuote> quotes;

    /// Whether the figures come from partial requests, as they do in a log that has no others.
    bool isAllPartial() const { return tally.partialRequests > 0 && tally.partialRequests == std::ssize(requests); }
    bool counts(const LogRequest& request) const { return !request.isPartial || isAllPartial(); }
    /// The requests that began, and are in no figure.
    qint64 untimedRequests() const { return tally.untimedRequests - (isAllPartial() ? tally.untimedPartials : 0); }
    /// The file that holds a line. `sources` must not be empty.
    const LogSource& sourceOf(quint32 line) const;
    bool operator==(const ServerLog&) const = default;
};

} // namespace twinbench
