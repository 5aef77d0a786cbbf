#include "app/process/tool_process.h"

#include "app/platform/platform.h"
#include "models/common/text.h"

#include <QDir>

namespace twinbench {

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

ProcessOptions toolOptions()
{
    return {.folder = QDir::rootPath()};
}

ToolProcess::ToolProcess(const QStringList& command, LineReader readLine)
    : m_name(oneLine(command.first().section('/', -1), 60)), m_readLine(std::move(readLine)),
      m_process(command, toolOptions(), [this](const QByteArray& bytes) { readOutput(bytes); })
{
}

ToolProcess::~ToolProcess()
{
    // The line reader may use objects that have already been destroyed.
    m_process.discardOutput();
}

Task<bool> ToolProcess::finish(Patience patience)
{
    const qint64 deadlineUs = platform::awakeUs() + patience.totalMs * 1000;
    while (m_process.isRunning() && m_ending.isEmpty()) {
        const qint64 quietMs = m_hasRead ? patience.nextReadingMs : patience.firstReadingMs;
        const bool progressed = co_await m_process.waitForChange(quietMs);
        if (!progressed)
            m_ending =
                text("gave no reading for %1 and was stopped", roughDuration(static_cast<double>(quietMs) / 1000));
        else if (platform::awakeUs() > deadlineUs)
            m_ending = "ran too long and was stopped";
    }
    if (!m_ending.isEmpty()) {
        m_process.discardOutput();
        co_await m_process.stop();
        co_return false;
    }
    const std::optional<ProcessExit> exit = m_process.exit();
    m_ending = exit ? exit->description() : "could not be run";
    co_return exit.has_value() && exit->succeeded();
}

QString ToolProcess::failureReport() const
{
    const QString line =
        m_lastOtherLine.isEmpty() ? oneLine(QString::fromUtf8(m_partialLine.left(400)), 160) : m_lastOtherLine;
    return text("%1 %2.", m_name, m_ending.isEmpty() ? "gave no reading" : m_ending) +
           (line.isEmpty() ? QString() : text(" It last wrote “%1”.", line));
}

void ToolProcess::readOutput(const QByteArray& bytes)
{
    constexpr qint64 mostOtherBytes = 1 << 20;
    // Each line also counts for the work of parsing it, so that a flood of very short lines is stopped early.
    constexpr qint64 costOfLine = 64;
    QList<QByteArray> lines = (m_partialLine + bytes).split('\n');
    m_partialLine = lines.takeLast();
    for (const QByteArray& line : lines) {
        if (m_readLine(line)) {
            m_hasRead = true;
            m_process.wake();
            continue;
        }
        m_otherBytes += line.size() + costOfLine;
        if (!line.trimmed().isEmpty())
            m_lastOtherLine = oneLine(QString::fromUtf8(line.left(400)), 160);
    }
    if (m_otherBytes + m_partialLine.size() > mostOtherBytes) {
        m_ending = "printed rubbish and was stopped";
        m_process.discardOutput();
        m_process.requestStop();
        m_process.wake();
    }
}

} // namespace twinbench
