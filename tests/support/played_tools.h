#pragma once

// Header only: it uses app/, which the test support library does not link.

#include "app/host/host_readings.h"
#include "app/process/programs.h"
#include "app/process/tool_process.h"

#include <QCoreApplication>
#include <QFile>

namespace twinbench::test {

/// Writes a shell script that Twinbench runs in place of the program of that name. In the script, `repeats
/// MICROBENCHMARK VALUE` prints a whole series as a GPU probe would.
inline QString playTool(const QString& folder, const QString& name, const QByteArray& script)
{
    QFile file(folder + '/' + name);
    if (file.open(QIODevice::WriteOnly)) {
        file.write(
            "#!/bin/sh\nrepeats() {\n now=$(($(date +%s) + 1))\n for repeat in 1 2 3 4 5 6 7 8 9 10; do\n"
            "  printf '{\"gauge\":\"%s\",\"kind\":\"played\",\"on_gpu\":true,\"value\":%s,\"from\":%s,\"to\":%s}\\n' "
            "$1 $2 $now $now\n done\n}\n" +
            script + '\n');
    }
    file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    rememberProgram(name, file.fileName());
    return file.fileName();
}

/// Lines for a played tool that start a child, add both process ids to `pidFile`, and wait for ten minutes.
inline QByteArray hangScript(const QString& pidFile)
{
    return "{ sleep 600 & echo $$ $! >> '" + pidFile.toUtf8() + "'; wait; }";
}

/// The ids that played tools have written to this file.
inline QStringList processIdsIn(const QString& pidFile)
{
    QFile file(pidFile);
    const QString ids = file.open(QIODevice::ReadOnly) ? QString::fromLatin1(file.readAll()) : QString();
    return ids.simplified().split(' ', Qt::SkipEmptyParts);
}

/// Those of them that are still running. A zombie has ended: in a container, nothing may collect it.
inline QStringList stillRunning(const QString& pidFile)
{
    QStringList ids = processIdsIn(pidFile);
    ids.removeIf([](const QString& id) {
        const QString state = toolOutput({"ps", "-o", "stat=", "-p", id}, 60'000).trimmed();
        return state.isEmpty() || state.startsWith('Z');
    });
    return ids;
}

/// The children of this test, zombies included. A sanitizer's symbolizer is left out: the sanitizer starts it to match
/// a report against its suppressions, and keeps it until the test ends.
inline QList<qint64> ownChildren()
{
    QList<qint64> children = platform::childrenOf(QCoreApplication::applicationPid());
    children.removeIf([](qint64 child) {
        return platform::commandLineOf(child).value(0).section('/', -1).startsWith("llvm-symbolizer");
    });
    return children;
}

/// While it exists, this script runs in place of `twinbench probe-cpu SECONDS`, which loads every core for seconds.
class PlayedCpuProbe {
public:
    PlayedCpuProbe(const QString& folder, const QByteArray& script)
    {
        const QByteArray otherCommands = "[ \"$1\" = probe-cpu ] || exec '" + m_realProgram + "' \"$@\"\n";
        qputenv("TWINBENCH_GUARD", playTool(folder, "played-twinbench", otherCommands + script).toUtf8());
    }
    Q_DISABLE_COPY_MOVE(PlayedCpuProbe)
    ~PlayedCpuProbe() { qputenv("TWINBENCH_GUARD", m_realProgram); }

    /// A script that prints whole series at once.
    static QByteArray readings() { return "{ repeats cpu-matmul 100; repeats cpu-bandwidth 10; } | sed s/true/false/"; }

private:
    QByteArray m_realProgram = ownProgram().toUtf8();
};

} // namespace twinbench::test
