#include "app/servers/launched_server.h"

#include "app/platform/monotonic_clock.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"

#include <QCoreApplication>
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

} // namespace

LaunchedServer::LaunchedServer(const LaunchCommand& unplaced, const QString& folder, const QString& logPath,
                               QStringList secrets)
    : m_port(freeLoopbackPort()), m_program(QFileInfo(unplaced.arguments.value(0)).fileName()),
      m_secrets(std::move(secrets)), m_log(logPath)
{
    const LaunchCommand command = unplaced.onPort(m_port);
    QDir().mkpath(QFileInfo(logPath).path());
    // The run can do without the log: the last lines are kept in memory.
    std::ignore = m_log.open(QIODevice::Append | QIODevice::Unbuffered);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("PYTHONUNBUFFERED", "1");
    for (auto variable = command.environment.begin(); variable != command.environment.end(); ++variable)
        environment.insert(variable.key(), variable.value());
    m_guard.setProcessEnvironment(environment);
    if (QFileInfo(folder).isDir())
        m_guard.setWorkingDirectory(folder);
    QObject::connect(&m_guard, &QProcess::readyReadStandardOutput, [this] { readReports(); });
    QObject::connect(&m_guard, &QProcess::readyReadStandardError, [this] { readOutput(); });
    QObject::connect(&m_guard, &QProcess::stateChanged, [this] { m_changed.notify(); });
    m_guard.start(qEnvironmentVariable("TWINBENCH_GUARD", QCoreApplication::applicationFilePath()),
                  QStringList{"guard"} + command.arguments);
}

LaunchedServer::~LaunchedServer()
{
    m_guard.closeWriteChannel();
    m_guard.waitForFinished();
    m_guard.disconnect();
}

Task<Result<>> LaunchedServer::waitUntilReady(HttpClient& client, qint64 timeoutMs)
{
    client.setPort(m_port);
    const qint64 beganUs = monotonicUs();
    for (qint64 waitedMs = 0; waitedMs < timeoutMs; waitedMs = (monotonicUs() - beganUs) / 1000) {
        const HttpReply health = co_await client.get("/health");
        // mlx_lm.server stays up, and unready for ever, when the thread that loads its model has died.
        if (health.status == 503 && m_untaken.contains("Exception in thread") && m_untaken.contains("GET /health"))
            m_death = "could not load its model";
        if (hasDied()) {
            co_await stop();
            co_return Error{exitReport(), "Check the launch command and the model."};
        }
        if (health.status != 0 && health.status != 503)
            co_return Result<>();
        // Fine enough to time a load within 1%.
        co_await m_changed.wait(std::clamp<qint64>(waitedMs / 100, 2, 100));
    }
    m_death = text("did not answer on its port within %1", roughDuration(static_cast<double>(timeoutMs) / 1000));
    co_return Error{exitReport(), "Check that {port} stands where the server takes its port."};
}

Task<> LaunchedServer::stop()
{
    m_guard.closeWriteChannel();
    while (m_guard.state() != QProcess::NotRunning)
        co_await m_changed.wait();
}

Task<bool> LaunchedServer::diesWithin(qint64 timeoutMs)
{
    const qint64 deadlineUs = monotonicUs() + timeoutMs * 1000;
    while (!hasDied() && monotonicUs() < deadlineUs)
        co_await m_changed.wait((deadlineUs - monotonicUs()) / 1000 + 1);
    if (!hasDied())
        co_return false;
    co_await stop();
    co_return true;
}

QString LaunchedServer::exitReport() const
{
    const QString ending = text("%1 %2.", oneLine(m_program, 80), m_death.isEmpty() ? "could not be run" : m_death);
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

void LaunchedServer::readReports()
{
    while (m_guard.canReadLine()) {
        const QList<QByteArray> words = m_guard.readLine().trimmed().split(' ');
        const int number = words.value(1).toInt();
        if (words.first() == "started") {
            m_processId = number;
            m_launchedAtUs = words.value(2).toLongLong();
        } else {
            m_killed = words.first() == "signalled" && number == SIGKILL;
            m_death = text(words.first() == "exited" ? "exited with code %1" : "was ended by signal %1", number);
            m_changed.notify();
        }
    }
}

void LaunchedServer::readOutput()
{
    constexpr qsizetype mostKept = 1 << 20;
    constexpr int shownLines = 8;
    m_partialLine += m_guard.readAllStandardError();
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
