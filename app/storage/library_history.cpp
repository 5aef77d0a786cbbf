#include "app/storage/library_history.h"

#include "app/storage/session_file.h"
#include "app/storage/session_library.h"

#include <QFileInfo>

#include <algorithm>

namespace twinbench {

LaunchHistory loadLaunchHistory(const QList<RunRecord>& compared, const std::atomic_bool* cancelled)
{
    constexpr int mostSessionsOfAMachine = 20;
    constexpr qint64 mostBytes = 64 << 20;
    static const std::atomic_bool never = false;
    LaunchHistory history;
    QHash<QString, int> sessionsLeft;
    for (const RunRecord& run : compared) {
        history.addCompared(run);
        if (run.importedFrom.isEmpty())
            sessionsLeft[run.machine.name] = mostSessionsOfAMachine;
    }
    qint64 bytesLeft = mostBytes;
    for (const SessionEntry& entry : scanLibrary({}, cancelled ? *cancelled : never)) {
        const auto isThatSession = [&](const RunRecord& run) {
            return run.startedAt == entry.startedAt && run.machine.name == entry.machine;
        };
        const qint64 bytes = QFileInfo(entry.path).size();
        if (entry.example || sessionsLeft.value(entry.machine) == 0 || bytes > bytesLeft ||
            std::any_of(compared.begin(), compared.end(), isThatSession))
            continue;
        if (const auto loaded = loadSession(entry.path, cancelled)) {
            history.addRepeats(loaded->session);
            --sessionsLeft[entry.machine];
            bytesLeft -= bytes;
        }
    }
    return history;
}

LaunchHistory loadLaunchHistory(const QList<const Session*>& compared, const std::atomic_bool* cancelled)
{
    QList<RunRecord> firstRuns;
    for (const Session* session : compared)
        firstRuns << session->runs().value(0);
    return loadLaunchHistory(firstRuns, cancelled);
}

} // namespace twinbench
