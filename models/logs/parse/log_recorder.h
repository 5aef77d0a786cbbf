#pragma once

#include "models/logs/parse/log_prefix.h"
#include "models/logs/parse/log_proof.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace twinbench {

/// What is known so far about the task in one of llama-server's slots. The indices refer to the log's requests and
/// incidents.
struct LogTask {
    Logged<int> id;
    quint32 firstLine = 0;
    bool wasLaunched = false;
    /// A context shift or truncation dropped tokens, so the cached count cannot be derived from the other counts.
    bool wasShifted = false;
    Logged<double> headerTime;
    Logged<int> promptTokens;
    Logged<int> releasedTokens;
    Logged<int> processedTokens;
    Logged<double> prefillMs;
    std::optional<size_t> request;
    std::optional<size_t> reprocessing;
    std::optional<size_t> truncation;
    std::optional<size_t> slowPrefill;
    /// What its progress lines have said, which stands in for it if it logs no timings.
    std::optional<LogRequest> progress;
};

/// A request that a server other than llama-server has begun and not yet ended.
struct LogOpenRequest {
    LogPlace start;
    Logged<int> promptTokens;
    Logged<int> cachedTokens;
    /// A hash of the server's name for it.
    size_t id = 0;
    Logged<double> ttftMs;
    /// Its duration, once a line has given that.
    Logged<double> totalMs;

    /// The count that its progress lines run up to, where they stood at `start`, and where they stand now.
    Logged<int> goalTokens;
    int startTokens = 0;
    int doneTokens = 0;
    Logged<double> lastSeen;
    /// Another prefill ran at the same time.
    bool isShared = false;
    std::optional<LogRequest> progress;
};

/// The error lines that a process wrote last. Those that stand close together are one incident.
struct LogErrorBurst {
    std::optional<size_t> incident;
    quint32 lastLine = 0;
    Logged<double> lastTime;
    /// The last incident of running out of memory, until the server is seen to work again.
    std::optional<size_t> outOfMemory;
    /// The requests that it failed, as the engine and as the access log count them.
    std::array<int, 2> failures{};
};

/// The state of one server process in the log. A restart begins a new one.
struct LogProcess {
    quint32 run = 0;
    std::optional<int> pid;
    bool isOllama = false;
    /// The server has finished starting, so another start-up banner means a restart.
    bool isServing = false;

    std::optional<double> lastUptime;
    /// Wall-clock time at an uptime of zero.
    std::optional<double> startedAt;

    std::map<int, LogTask> tasks;
    /// Timing lines without a header of their own belong to this slot.
    int timingSlot = -1;
    std::map<int, double> slotFreeAt;
    std::vector<size_t> undatedRequests;
    std::vector<LogOpenRequest> openRequests;
    /// vllm-mlx logs a request twice, in an access line and in a summary. These have only one of the two so far.
    std::vector<size_t> accessesWithoutSummary;
    qint64 summariesWithoutAccess = 0;

    LogErrorBurst errors;
    std::optional<size_t> exhaustion;
    std::optional<size_t> exceeded;
    std::optional<LogPlace> loadStart;
    size_t loadingModel = 0;
    /// When the last load that Ollama timed began.
    std::optional<double> timedLoadStart;
    /// The server logged a model load itself, so llama-swap's line about the same load must not be counted again.
    bool loggedLoad = false;
};

/// Builds the `ServerLog`. It tracks which process wrote the current line and at what time, and stores what the line
/// readers for each server find.
class LogRecorder {
public:
    ServerLog log;
    /// What the lines say of the prefix cache. It means something only if they are those of one request.
    LogProofCounts proof;

    /// Starts a file. `continues` means that it follows a rotated file of the same running server.
    void beginSource(const QString& name, bool continues);

    /// Stores the requests that were still in progress. Call it after the last line.
    void endProcesses();

    /// Makes this the current line. False if its writer has not yet written any line that was recognised as a server's.
    bool enter(const LogPrefix& prefix, bool isRecognised);

    /// The current line is a start-up banner.
    void noteBanner();

    LogProcess& process() { return *m_process; }
    LogRun& run() { return log.runs[m_process->run]; }
    LogPlace here() const { return {m_time, m_process->run, line(), line()}; }

    /// Whether an incident or an access has been made of the current line.
    bool isLineUsed() const { return m_usedLine == line(); }

    size_t addRequest(LogRequest request);
    /// Stores and clears `progress`, if it is set. `isUntimed`: the request is counted in `untimedRequests`.
    void addPartial(std::optional<LogRequest>& progress, bool isUntimed = false);
    void noteModel(std::string_view name);
    /// Gives the current line's time to the requests that have none. Ollama's runner logs timings without a time, and
    /// the access line that follows has one.
    void dateRequests();

    /// Starts an incident on this line and stores its index in `open`. If `open` is already set, adds the line to that
    /// incident.
    LogIncident& addIncident(LogTrouble trouble, std::optional<size_t>& open);
    LogIncident& addIncident(LogTrouble trouble);

    void beginLoad(std::string_view model);
    /// Records a finished model load. Without `milliseconds`, its duration is the time since `beginLoad`.
    void endLoad(std::optional<double> milliseconds = std::nullopt);

    void addAccess(std::optional<int> status, std::optional<double> milliseconds = std::nullopt);

private:
    quint32 line() const { return static_cast<quint32>(log.tally.lines); }
    void beginRun(bool isRestart);
    void endProcess(LogProcess& process);
    void readClock(const LogPrefix& prefix);
    double wallTime(const LogStamp& stamp);
    void setTime(double time);
    void refineTimes(LogRequest& request);

    std::unordered_map<size_t, LogProcess> m_processes;
    LogProcess* m_process = nullptr;
    std::unordered_set<size_t> m_loadedModels;
    std::unordered_set<size_t> m_namedModels;
    quint32 m_usedLine = 0;
    int m_zoneShift = 0;
    /// Seconds to add for the midnights or new years that have passed, where timestamps lack the date or the year.
    double m_rolledOver = 0;
    double m_lastStamp = 0;
    LogClock m_clock = LogClock::none;
    Logged<double> m_time;
    bool m_isCoarse = false;
};

} // namespace twinbench
