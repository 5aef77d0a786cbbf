#include "app/process/tool_process.h"

#include "app/platform/monotonic_clock.h"
#include "models/common/text.h"

#include <QCoreApplication>
#include <QDir>

namespace twinbench {

QString ownProgram()
{
    return qEnvironmentVariable("TWINBENCH_GUARD", QCoreApplication::applicationFilePath());
}

QString toolOutput(const QStringList& command, int timeoutMs)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("LC_ALL", "C");
    QProcess tool;
    tool.setProcessEnvironment(environment);
    tool.setWorkingDirectory(QDir::rootPath());
    tool.setStandardErrorFile(QProcess::nullDevice());
    tool.start(command.first(), command.mid(1), QIODevice::ReadOnly);
    if (!tool.waitForFinished(timeoutMs)) {
        tool.kill();
        tool.waitForFinished(1000);
        return {};
    }
    return QString::fromUtf8(tool.readAllStandardOutput());
}

ToolProcess::ToolProcess(const QStringList& command, LineReader readLine)
    : m_name(oneLine(command.first().section('/', -1), 60)), m_readLine(std::move(readLine))
{
    // Python would import from the working folder.
    m_guard.setWorkingDirectory(QDir::rootPath());
    QObject::connect(&m_guard, &QProcess::readyReadStandardError, [this] { readOutput(); });
    QObject::connect(&m_guard, &QProcess::stateChanged, [this] { m_progress.notify(); });
    m_guard.start(ownProgram(), QStringList{"guard"} + command);
}

ToolProcess::~ToolProcess()
{
    m_guard.disconnect();
    m_guard.closeReadChannel(QProcess::StandardError);
    m_guard.closeWriteChannel();
    m_guard.waitForFinished();
}

Task<bool> ToolProcess::finish(qint64 quietMs, qint64 totalMs)
{
    const qint64 deadlineUs = monotonicUs() + totalMs * 1000;
    while (m_guard.state() != QProcess::NotRunning && m_ending.isEmpty()) {
        const bool progressed = co_await m_progress.wait(quietMs);
        if (!progressed)
            m_ending =
                text("gave no reading for %1 and was stopped", roughDuration(static_cast<double>(quietMs) / 1000));
        else if (monotonicUs() > deadlineUs)
            m_ending = "ran too long and was stopped";
    }
    if (!m_ending.isEmpty())
        co_return false;
    const QByteArray report = m_guard.readAllStandardOutput().trimmed();
    const QString number = report.mid(report.lastIndexOf(' ') + 1);
    m_ending = report.contains("exited")      ? "exited with code " + number
               : report.contains("signalled") ? "was ended by signal " + number
                                              : "could not be run";
    co_return report.endsWith("exited 0");
}

QString ToolProcess::account() const
{
    const QString words =
        m_lastWords.isEmpty() ? oneLine(QString::fromUtf8(m_partialLine.left(400)), 160) : m_lastWords;
    return text("%1 %2.", m_name, m_ending.isEmpty() ? "gave no reading" : m_ending) +
           (words.isEmpty() ? QString() : text(" It last wrote “%1”.", words));
}

void ToolProcess::readOutput()
{
    constexpr qint64 mostSenseless = 1 << 20;
    QList<QByteArray> lines = (m_partialLine + m_guard.readAllStandardError()).split('\n');
    m_partialLine = lines.takeLast();
    for (const QByteArray& line : lines) {
        if (m_readLine(line)) {
            m_progress.notify();
            continue;
        }
        m_senselessBytes += line.size() + 64;
        if (!line.trimmed().isEmpty())
            m_lastWords = oneLine(QString::fromUtf8(line.left(400)), 160);
    }
    if (m_senselessBytes + m_partialLine.size() > mostSenseless) {
        m_ending = "printed rubbish and was stopped";
        m_guard.closeReadChannel(QProcess::StandardError);
        m_guard.closeWriteChannel();
        m_progress.notify();
    }
}

} // namespace twinbench
