#pragma once

#include "app/process/guarded_process.h"

namespace twinbench {

/// The standard output of one of the system's own quick tools, such as ps. Empty if it is missing or hangs.
/// It blocks and has no guard, whose start-up would cost more than the tool. For other programs, use `runGuarded`.
QString toolOutput(const QStringList& command, int timeoutMs = 3000);

/// How every tool is run: in the root folder, since Python would import modules from the working folder.
ProcessOptions toolOptions();

/// A measuring tool whose lines are read as they come. It ends with this object or with Twinbench.
class ToolProcess {
public:
    /// Returns whether the line held a reading.
    using LineReader = std::function<bool(const QByteArray& line)>;

    ToolProcess(const QStringList& command, LineReader readLine);
    Q_DISABLE_COPY_MOVE(ToolProcess)
    ~ToolProcess();

    struct Patience {
        qint64 firstReadingMs = 0;
        qint64 nextReadingMs = 0;
        qint64 totalMs = 0;
    };

    /// Waits until the tool ends, or until patience with it does. True if it exited with code 0.
    Task<bool> finish(Patience patience);
    /// Why readings are missing: how the tool ended, and the last line that was not a reading.
    QString failureReport() const;

private:
    void readOutput(const QByteArray& bytes);

    QString m_name;
    LineReader m_readLine;
    QByteArray m_partialLine;
    QString m_lastOtherLine;
    QString m_ending;
    bool m_hasRead = false;
    /// The size of the lines that were not readings.
    qint64 m_otherBytes = 0;
    GuardedProcess m_process;
};

} // namespace twinbench
