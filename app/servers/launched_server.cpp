#include "app/servers/launched_server.h"

#include "app/platform/monotonic_clock.h"
#include "app/platform/platform.h"
#include "app/process/programs.h"
#include "app/servers/greeting.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"

#include <QDir>
#include <QNetworkProxy>
#include <QTcpServer>

#include <csignal>

namespace twinbench {
namespace {

int freeLoopbackPort()
{
    QTcpServer placeholder;
    placeholder.setProxy(QNetworkProxy::NoProxy);
    placeholder.listen(QHostAddress::LocalHost);
    return placeholder.serverPort();
}

ProcessOptions serverProcessOptions(const LaunchCommand& command, const QString& folder)
{
    ProcessOptions options{QFileInfo(folder).isDir() ? folder : QString(), {{"PYTHONUNBUFFERED", "1"}}};
    // A wrapper looks for its own tools.
    if (platform::macRoot())
        options.environment["PATH"] = searchPath().join(':');
    options.environment.insert(command.environment);
    return options;
}

} // namespace

LaunchedServer::LaunchedServer(const LaunchCommand& command, const QString& folder, const QString& logPath,
                               QStringList secrets)
    : m_port(freeLoopbackPort()), m_program(QFileInfo(command.arguments.value(0)).fileName()),
      m_secrets(std::move(secrets)), m_log(logPath),
      m_process(command.onPort(m_port).arguments, serverProcessOptions(command.onPort(m_port), folder),
                [this](const QByteArray& bytes) { readOutput(bytes); })
{
    QDir().mkpath(QFileInfo(logPath).path());
    // The run can do without the log: the last lines are kept in memory.
    std::ignore = m_log.open(QIODevice::Append | QIODevice::Unbuffered);
}

Task<Result<>> LaunchedServer::waitUntilReady(HttpClient& client, qint64 timeoutMs)
{
    client.setPort(m_port);
    const qint64 beganUs = platform::awakeUs();
    for (qint64 waitedMs = 0; waitedMs < timeoutMs; waitedMs = (platform::awakeUs() - beganUs) / 1000) {
        const HttpReply health = co_await client.get("/health");
        // mlx_lm.server stays up, and says this for ever, when the thread that loads its model has died.
        if (health.status == 503 && textAt(parseJson(health.body), "status") == "unavailable")
            m_startFailure = "could not load its model";
        if (hasDied()) {
            co_await stop();
            // A process that has outlived its ssh session may be cut off from the system's services.
            co_return Error{exitReport(), m_untaken.contains("MTLCompilerService")
                                              ? "Metal's compiler was out of reach, as can happen on a Mac where "
                                                "nobody is logged in. Log in on that Mac, and stay logged in."
                                              : "Check the launch command and the model."};
        }
        if (health.status != 0 && health.status != 503 && !saysStillLoading(health))
            co_return Result<>();
        // Asking again after a hundredth of the time so far measures the load time to within 1%.
        co_await m_process.waitForChange(std::clamp<qint64>(waitedMs / 100, 2, 100));
    }
    m_startFailure = text("did not answer on its port within %1", roughDuration(static_cast<double>(timeoutMs) / 1000));
    co_return Error{exitReport(), "Check that {port} stands where the server takes its port."};
}

Task<bool> LaunchedServer::diesWithin(qint64 timeoutMs)
{
    const qint64 deadlineUs = monotonicUs() + timeoutMs * 1000;
    while (!hasDied() && monotonicUs() < deadlineUs)
        co_await m_process.waitForChange((deadlineUs - monotonicUs()) / 1000 + 1);
    if (!hasDied())
        co_return false;
    co_await stop();
    co_return true;
}

bool LaunchedServer::wasKilled() const
{
    const std::optional<ProcessExit> exit = m_process.exit();
    return exit && exit->signalled && exit->number == SIGKILL;
}

QString LaunchedServer::exitReport() const
{
    QString how = m_startFailure.isEmpty() ? "could not be run" : m_startFailure;
    if (const std::optional<ProcessExit> exit = m_process.exit())
        how = exit->description();
    const QString ending = text("%1 %2.", oneLine(m_program, 80), how);
    QStringList lines = m_lastLines;
    if (!m_partialLine.isEmpty())
        lines << oneLine(redacted(QString::fromUtf8(m_partialLine), m_secrets));
    return lines.isEmpty() ? ending + " It wrote nothing."
                           : text("%1 Its last lines:\n  %2\n", ending, lines.join("\n  "));
}

QString LaunchedServer::takeOutput()
{
    return std::exchange(m_untaken, {});
}

void LaunchedServer::readOutput(const QByteArray& bytes)
{
    constexpr qsizetype mostKept = 1 << 20;
    constexpr int shownLines = 8;
    m_partialLine += bytes;
    const qsizetype whole =
        m_partialLine.size() > mostKept ? m_partialLine.size() : m_partialLine.lastIndexOf('\n') + 1;
    const QString lines = redacted(QString::fromUtf8(m_partialLine.first(whole)), m_secrets);
    m_partialLine.remove(0, whole);
    if (m_log.isOpen())
        m_log.write(lines.toUtf8());
    m_untaken = (m_untaken.size() > mostKept ? QString() : m_untaken) + lines;
    QStringList split = lines.split('\n', Qt::SkipEmptyParts);
    split.removeIf([](const QString& line) { return line.contains("GET /health"); });
    for (const QString& line : split.mid(std::max<qsizetype>(0, split.size() - shownLines)))
        m_lastLines << oneLine(line);
    m_lastLines = m_lastLines.mid(std::max<qsizetype>(0, m_lastLines.size() - shownLines));
}

} // namespace twinbench
