#pragma once

#include "app/process/guarded_process.h"
#include "app/transport/http_client.h"
#include "models/plan/launch_command.h"

#include <QFile>

namespace twinbench {

/// One server process on a free loopback port, under a guard that ends it when this object or Twinbench goes.
class LaunchedServer {
public:
    /// The output is added to `logPath`, without the `secrets`.
    LaunchedServer(const LaunchCommand& command, const QString& folder, const QString& logPath, QStringList secrets);

    /// Points the client at the server and waits until it answers. The error holds the last lines of its output.
    Task<Result<>> waitUntilReady(HttpClient& client, qint64 timeoutMs);
    Task<> stop() { return m_process.stop(); }
    /// Its end is reported a moment after its connections close, so this waits for that.
    Task<bool> diesWithin(qint64 timeoutMs);

    bool hasDied() const { return !m_process.isRunning() || m_process.exit() || !m_startFailure.isEmpty(); }
    /// By SIGKILL, which is how the system ends a process when memory runs out.
    bool wasKilled() const;
    /// How it ended and what it last wrote.
    QString exitReport() const;
    std::optional<qint64> processId() const { return m_process.processId(); }
    /// On the monotonic clock.
    std::optional<qint64> launchedAtUs() const { return m_process.launchedAtUs(); }
    /// The lines written since the last call.
    QString takeOutput();

private:
    void readOutput(const QByteArray& bytes);

    int m_port;
    QString m_program;
    QStringList m_secrets;
    QFile m_log;
    QByteArray m_partialLine;
    QStringList m_lastLines;
    QString m_untaken;
    /// Why a server that is still running is taken for dead, in words that follow the program's name.
    QString m_startFailure;
    GuardedProcess m_process;
};

} // namespace twinbench
