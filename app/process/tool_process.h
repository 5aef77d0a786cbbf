#pragma once

#include "app/async/wakeup.h"

#include <QProcess>

#include <functional>

namespace twinbench {

/// This program, for the commands that it runs in a process of their own.
QString ownProgram();

/// The standard output of a quick tool. Empty if it is missing, fails or hangs. It blocks.
QString toolOutput(const QStringList& command, int timeoutMs = 3000);

/// A tool whose lines are read as they come. It runs under the guard, so it ends with this object or with Twinbench.
class ToolProcess {
public:
    /// Returns whether the line made sense.
    using LineReader = std::function<bool(const QByteArray& line)>;

    ToolProcess(const QStringList& command, LineReader readLine);
    ToolProcess(const ToolProcess&) = delete;
    ~ToolProcess();

    /// Waits for its end, or until no line has made sense for `quietMs`. True if it exited with code 0.
    Task<bool> finish(qint64 quietMs, qint64 totalMs);
    /// How it has behaved, with its last words: for when it did not deliver.
    QString account() const;

private:
    void readOutput();

    QString m_name;
    LineReader m_readLine;
    QByteArray m_partialLine;
    QString m_lastWords;
    QString m_ending;
    qint64 m_senselessBytes = 0;
    Wakeup m_progress;
    QProcess m_guard;
};

} // namespace twinbench
