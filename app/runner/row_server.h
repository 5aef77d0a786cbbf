#pragma once

#include "app/runner/reply_names.h"
#include "app/runner/row_target.h"
#include "app/runner/sweep.h"
#include "app/servers/launched_server.h"
#include "app/storage/log_tail.h"

namespace twinbench {

/// What mlx_lm.server logs, ahead of the cause, when it can answer no more.
constexpr const char* threadDeathWords = "generation thread died: ";

/// When a cold start began and what it found, on the monotonic clock.
struct ColdStart {
    /// Absent if the timed request itself begins the load.
    std::optional<qint64> beganUs;
    std::optional<qint64> readyUs;
    std::optional<double> residentShare;
};

/// The life of one row's server: launched or attached, loaded, restarted, and left as it was found.
class RowServer {
public:
    /// After Stop, somebody is waiting, so a server gets only a moment to unload, and its memory is not waited for.
    enum class Closing { EndOfRow, AfterStop };

    RowServer(Sweep& sweep, RowTarget target);

    /// Launches or greets it, and loads the model. Call it again after the server has died.
    Task<Result<>> open();
    /// What the server tells of its version, model and settings, once it has answered a first request.
    Task<ServerRecord> describe(const StreamReport& firstReply);
    /// What it says just now of its engine and weights. Empty if it does not answer in time.
    Task<TextMap> identity(qint64 timeoutMs = HttpClient::usualTimeoutMs);
    Task<bool> isAnotherModel(const QString& nameInReply)
    {
        return m_replyNames.isAnotherModel(*m_dialect, nameInReply);
    }
    /// Stops or unloads it, evicts the weights if the setup says so, and starts it again.
    Task<Result<ColdStart>> startCold();
    /// Stops what Twinbench launched, unloads what it loaded, and waits for the memory to return.
    Task<> close(Closing closing);

    const RowTarget& target() const { return m_target; }
    Dialect& dialect() { return *m_dialect; }
    HttpClient& client() { return m_client; }
    /// Null for an attached server.
    LaunchedServer* process() { return m_process.get(); }
    bool hasDied() const { return m_process && m_process->hasDied(); }
    /// Empty if it can make cold starts.
    QString whyNoColdStart() const;
    /// True once after each load that Twinbench caused.
    bool takeFreshLoad() { return std::exchange(m_freshLoad, false); }
    bool hasLog() const { return m_process || m_attachedLog; }
    /// What it has logged since the last call.
    QString takeLog();
    /// The line in which its generation thread died, if it has. That can be before any request shows it.
    const QString& threadDeath() const { return m_threadDeath; }

    /// The process of an attached server, where it is known.
    std::optional<qint64> attachedProcess;

private:
    Task<Result<>> launch();
    Task<> hashWeights(QString& digest);
    Task<Result<>> release(qint64 timeoutMs);
    Task<Result<>> unloadAndWait();
    Task<> waitForMemory();

    Sweep& m_sweep;
    RowTarget m_target;
    HttpClient m_client;
    std::unique_ptr<Dialect> m_dialect;
    std::unique_ptr<LaunchedServer> m_process;
    std::optional<LogTail> m_attachedLog;
    std::optional<qint64> m_freeMemoryBefore;
    ReplyNames m_replyNames;
    QString m_threadDeath;
    TextMap m_loggedSettings;
    Offload m_offload;
    LoggedMemory m_loggedMemory;
    qint64 m_openingMs = 0;
    bool m_loadedByUs = false;
    bool m_freshLoad = false;
};

} // namespace twinbench
