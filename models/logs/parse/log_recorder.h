#pragma once

#include "models/logs/parse/log_prefix.h"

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
};

/// A prefill of which the log gives only the start and progress.
struct LogPrefill {
    LogPlace start;
    Logged<int> promptTokens;
    Logged<int> cachedTokens;
    Logged<double> lastSeen;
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
    std::vector<LogPrefill> prefills;
    bool prefillsOverlap = false;

    std::optional<size_t> exhaustion;
    std::optional<size_t> exceeded;
    std::optional<LogPlace> loadStart;
    size_t loadingModel = 0;
    /// The server logged a model load itself, so llama-swap's line about the same load must not be counted again.
    bool loggedLoad = false;
};

/// Builds the `ServerLog`. It tracks which process wrote the current line and at what time, and stores what the line
/// readers for each server find.
class LogRecorder {
public:
    ServerLog log;

    /// Starts a file. `continues` means that it follows a rotated file of the same running server.
    void beginSource(const QString& name, bool continues);

    /// Makes this the current line. False if its writer has not yet written any line that was recognised as a server's.
    bool enter(const LogPrefix& prefix, bool isRecognised);

    /// The current line is a start-up banner.
    void noteBanner();

    LogProcess& process() { return *m_process; }
    LogRun& run() { return log.runs[m_process->run]; }
    LogPlace here() const { return {m_time, m_process->run, line(), line()}; }

    size_t addRequest(LogRequest request);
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
    void readClock(const LogPrefix& prefix);
    double wallTime(const LogStamp& stamp);
    void setTime(double time);
    void refineTimes(LogRequest& request);

    std::unordered_map<size_t, LogProcess> m_processes;
    LogProcess* m_process = nullptr;
    std::unordered_set<size_t> m_loadedModels;
    int m_zoneShift = 0;
    /// Seconds to add for the midnights or new years that have passed, where timestamps lack the date or the year.
    double m_rolledOver = 0;
    double m_lastStamp = 0;
    LogClock m_clock = LogClock::none;
    Logged<double> m_time;
    bool m_isCoarse = false;
};

} // namespace twinbench
