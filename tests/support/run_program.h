#pragma once

#include <QProcess>

namespace twinbench::test {

struct ProgramRun {
    int exitCode = -1;
    QString out;
    QString err;
};

/// Runs a program to its end.
inline ProgramRun runProgram(const QString& program, const QStringList& arguments)
{
    QProcess process;
    process.start(program, arguments);
    const bool ended = process.waitForFinished(500'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

inline ProgramRun runTwinbench(const QStringList& arguments)
{
    return runProgram(TWINBENCH_PROGRAM, arguments);
}

} // namespace twinbench::test
