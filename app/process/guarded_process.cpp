#include "app/process/guarded_process.h"

#include "app/platform/monotonic_clock.h"
#include "models/common/text.h"

#include <QCoreApplication>

namespace twinbench {

QString ownProgram()
{
    return qEnvironmentVariable("TWINBENCH_GUARD", QCoreApplication::applicationFilePath());
}

QString ProcessExit::description() const
{
    return text(signalled ? "was ended by signal %1" : "exited with code %1", QString::number(number));
}

GuardedProcess::GuardedProcess(const QStringList& command, const ProcessOptions& options, OutputReader readOutput)
    : m_readOutput(std::move(readOutput))
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (auto variable = options.environment.begin(); variable != options.environment.end(); ++variable)
        environment.insert(variable.key(), variable.value());
    m_guard.setProcessEnvironment(environment);
    m_guard.setWorkingDirectory(options.folder);
    QObject::connect(&m_guard, &QProcess::readyReadStandardOutput, [this] { readReports(); });
    QObject::connect(&m_guard, &QProcess::readyReadStandardError,
                     [this] { m_readOutput(m_guard.readAllStandardError()); });
    QObject::connect(&m_guard, &QProcess::stateChanged, [this] {
        if (!isRunning())
            wake();
    });
    m_guard.start(ownProgram(), QStringList{"guard"} + command);
}

GuardedProcess::~GuardedProcess()
{
    requestStop();
    m_guard.waitForFinished();
    m_guard.disconnect();
}

void GuardedProcess::requestStop()
{
    m_guard.closeWriteChannel();
}

Task<> GuardedProcess::stop()
{
    requestStop();
    while (isRunning())
        co_await waitForChange();
}

void GuardedProcess::discardOutput()
{
    m_guard.closeReadChannel(QProcess::StandardError);
}

Task<bool> GuardedProcess::waitForEnd(qint64 timeoutMs)
{
    const qint64 deadlineUs = monotonicUs() + timeoutMs * 1000;
    while (isRunning() && monotonicUs() < deadlineUs)
        co_await waitForChange((deadlineUs - monotonicUs()) / 1000 + 1);
    co_return !isRunning();
}

void GuardedProcess::readReports()
{
    while (m_guard.canReadLine()) {
        const QList<QByteArray> words = m_guard.readLine().trimmed().split(' ');
        const int number = words.value(1).toInt();
        if (words.first() == "started") {
            m_processId = number;
            m_launchedAtUs = words.value(2).toLongLong();
        } else if (words.first() == "exited" || words.first() == "signalled") {
            m_exit = ProcessExit{words.first() == "signalled", number};
            wake();
        }
    }
}

Task<CommandOutput> runGuarded(QStringList command, qint64 timeoutMs, ProcessOptions options)
{
    constexpr qsizetype mostBytes = 8 << 20;
    CommandOutput output;
    GuardedProcess process(command, options, [&output](const QByteArray& bytes) {
        output.bytes += bytes.left(mostBytes - output.bytes.size());
    });
    const bool ended = co_await process.waitForEnd(timeoutMs);
    co_await process.stop();
    output.timedOut = !ended;
    if (ended)
        output.exit = process.exit();
    co_return output;
}

} // namespace twinbench
