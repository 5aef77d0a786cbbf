#pragma once

#include "app/async/wakeup.h"

#include <QMap>
#include <QProcess>

#include <functional>

namespace twinbench {

/// The path of this program, for the commands that it runs in a process of their own. A test program is not
/// Twinbench, so it names the real one in TWINBENCH_GUARD.
QString ownProgram();

/// How a process ended by itself.
struct ProcessExit {
    bool signalled = false;
    /// The number of the signal, or else the exit code.
    int number = 0;

    bool succeeded() const { return !signalled && number == 0; }
    /// Completes a sentence that starts with the program's name: "exited with code 3".
    QString description() const;
};

struct ProcessOptions {
    /// The working folder. Empty: that of Twinbench.
    QString folder;
    /// Added to Twinbench's own environment.
    QMap<QString, QString> environment;
};

/// A child process under the guard (see guard.h). It ends, with all that it started, when this object is destroyed
/// or when Twinbench ends, even by a crash. It needs an event loop.
class GuardedProcess {
public:
    /// Receives standard output and standard error as one stream, in pieces that need not end at a line break.
    using OutputReader = std::function<void(const QByteArray& bytes)>;

    GuardedProcess(const QStringList& command, const ProcessOptions& options, OutputReader readOutput);
    Q_DISABLE_COPY_MOVE(GuardedProcess)
    /// Blocks until the process has gone, which takes up to three seconds if it ignores SIGTERM. Its last output
    /// still reaches the reader, so declare this object after the members that the reader uses.
    ~GuardedProcess();

    /// Asks the process to end, and returns at once.
    void requestStop();
    /// Ends the process and waits until it has gone.
    Task<> stop();
    /// The reader is not called again.
    void discardOutput();

    /// Waits until the process ends or `wake` is called. It can return early, so check the state again afterwards.
    /// False if the time ran out first.
    Task<bool> waitForChange(std::optional<qint64> timeoutMs = std::nullopt) { return m_changed.wait(timeoutMs); }
    void wake() { m_changed.notify(); }
    /// False if the process is still running after this long.
    Task<bool> waitForEnd(qint64 timeoutMs);

    /// False once the process and all that it started have gone, and all of their output has been read.
    bool isRunning() const { return m_guard.state() != QProcess::NotRunning; }
    /// Empty while it runs, if it was stopped, and if the guard could not be started.
    std::optional<ProcessExit> exit() const { return m_exit; }
    std::optional<qint64> processId() const { return m_processId; }
    /// On the monotonic clock. The guard reads it just before it forks, so its own start-up is not counted.
    std::optional<qint64> launchedAtUs() const { return m_launchedAtUs; }

private:
    void readReports();

    OutputReader m_readOutput;
    std::optional<ProcessExit> m_exit;
    std::optional<qint64> m_processId;
    std::optional<qint64> m_launchedAtUs;
    Wakeup m_changed;
    QProcess m_guard;
};

struct CommandOutput {
    /// The first 8 MiB of standard output and standard error.
    QByteArray bytes;
    /// Empty if it timed out, or the guard could not be started.
    std::optional<ProcessExit> exit;
    bool timedOut = false;
};

/// Runs a command under the guard and collects its output. Cancelling the task ends the command.
Task<CommandOutput> runGuarded(QStringList command, qint64 timeoutMs, ProcessOptions options);

} // namespace twinbench
