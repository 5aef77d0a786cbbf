#pragma once

#include "app/transport/http_client.h"
#include "models/plan/launch_command.h"

#include <QFile>
#include <QProcess>

namespace twinbench {

/// One server process on a free loopback port, under a guard that ends it when this object or Twinbench goes.
class LaunchedServer {
public:
    /// The output is added to `logPath`, without the `secrets`.
    LaunchedServer(const LaunchCommand& command, const QString& folder, const QString& logPath, QStringList secrets);
    LaunchedServer(const LaunchedServer&) = delete;
    ~LaunchedServer();

    /// Points the client at the server and waits until it answers. The error holds the last lines of its output.
    Task<Result<>> waitUntilReady(HttpClient& client, qint64 timeoutMs);
    Task<> stop();
    /// Its end is reported a moment after its connections close, so this waits for that.
    Task<bool> diesWithin(qint64 timeoutMs);

    bool hasDied() const { return m_guard.state() == QProcess::NotRunning || !m_death.isEmpty(); }
    /// As the system does to a process when memory runs out.
    bool wasKilled() const { return m_killed; }
    /// How it ended and what it last wrote.
    QString exitReport() const;
    std::optional<qint64> processId() const { return m_processId; }
    /// On the monotonic clock.
    std::optional<qint64> launchedAtUs() const { return m_launchedAtUs; }
    /// The lines written since the last call.
    QString takeOutput();

private:
    void readReports();
    void readOutput();

    int m_port;
    QString m_program;
    QStringList m_secrets;
    QFile m_log;
    QByteArray m_partialLine;
    QStringList m_lastLines;
    QString m_untaken;
    std::optional<qint64> m_processId;
    std::optional<qint64> m_launchedAtUs;
    QString m_death;
    bool m_killed = false;
    Wakeup m_changed;
    QProcess m_guard;
};

} // namespace twinbench
