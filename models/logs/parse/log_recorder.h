#pragma once

#include "models/logs/parse/log_prefix.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace twinbench {

/// What is known so far of the task in one of llama-server's slots. Indices point into the log.
struct LogTask {
    Logged<int> id;
    quint32 firstLine = 0;
    bool wasLaunched = false;
    /// The server dropped tokens, so its counts no longer add up to the prompt.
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
struct LogStream {
    quint32 run = 0;
    std::optional<int> pid;
    bool isOllama = false;
    /// Past its start-up, so that another banner means a restart.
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
    /// llama-swap need not count a load that the server behind it has logged.
    bool loggedLoad = false;
};

/// Keeps the clocks and processes of a log apart, and files what the reader of each dialect finds.
class LogRecorder {
public:
    ServerLog log;

    /// `continues`: the same server writes on after its log was rotated.
    void beginSource(const QString& name, bool continues);

    /// Makes this the current line. False if its writer has not shown itself to be a server.
    bool enter(const LogPrefix& prefix, bool isRecognised);

    /// The current line is a start-up banner.
    void noteBanner();

    LogStream& stream() { return *m_stream; }
    LogRun& run() { return log.runs[m_stream->run]; }
    LogPlace here() const { return {m_time, m_stream->run, line(), line()}; }

    size_t addRequest(LogRequest request);
    /// Gives the current line's time to the requests that have none.
    void dateRequests();

    /// Begins an incident on this line, or adds the line to the one that `open` points at.
    LogIncident& note(LogTrouble trouble, std::optional<size_t>& open);
    LogIncident& note(LogTrouble trouble);

    void beginLoad(std::string_view model);
    /// Without `milliseconds`, the time since `beginLoad`.
    void endLoad(std::optional<double> milliseconds = std::nullopt);

    void addAccess(std::optional<int> status, std::optional<double> milliseconds = std::nullopt);

private:
    quint32 line() const { return static_cast<quint32>(log.tally.lines); }
    void beginRun(bool isRestart);
    void readClock(const LogPrefix& prefix);
    double wallTime(const LogStamp& stamp);
    void tick(double time);
    void placeInTime(LogRequest& request);

    std::unordered_map<size_t, LogStream> m_streams;
    LogStream* m_stream = nullptr;
    std::unordered_set<size_t> m_loadedModels;
    int m_zoneShift = 0;
    /// The days or years that passed, for stamps that do not name them.
    double m_rolledOver = 0;
    double m_lastStamp = 0;
    LogClock m_clock = LogClock::none;
    Logged<double> m_time;
    bool m_isCoarse = false;
};

} // namespace twinbench
