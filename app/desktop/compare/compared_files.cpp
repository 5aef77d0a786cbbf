#include "app/desktop/compare/compared_files.h"

#include "app/storage/library_history.h"

#include <algorithm>

namespace twinbench {
namespace {

void readHistoryOnce(ComparedFiles& read, const QList<SharedSession>& sessions, const std::atomic_bool& cancelled)
{
    QList<RunRecord> firstRuns;
    QStringList anchors;
    for (const SharedSession& session : sessions) {
        firstRuns << session->runs().first();
        anchors << sessionAnchor(firstRuns.last()) + session->machine().name;
    }
    if (std::exchange(read.historyAnchors, anchors) != anchors || !read.history)
        read.history = std::make_shared<LaunchHistory>(firstRuns.isEmpty() ? LaunchHistory()
                                                                           : loadLaunchHistory(firstRuns, &cancelled));
}

} // namespace

QStringList ComparedFiles::paths() const
{
    QStringList all;
    for (const WatchedSession& file : files)
        all << file.path;
    return all;
}

bool ComparedFiles::isBeingMeasured() const
{
    return std::any_of(files.begin(), files.end(), [](const WatchedSession& file) { return file.isBeingMeasured(); });
}

Compared compareFiles(ComparedFiles files, CompareChoice choice, const PairsByPath& pairsByPath, bool force,
                      const std::atomic_bool& cancelled)
{
    Compared result{std::move(files)};
    const QStringList firstSide = result.read.paths().mid(0, choice.sessionsOfFirstSide);
    choice.sessionsOfFirstSide = 0;
    QList<SharedSession> sessions;
    for (WatchedSession& file : result.read.files) {
        force |= file.update(cancelled);
        if (!file.problem.isEmpty())
            result.notes << file.problem;
        // A session of a multi-machine run is left out until its machine has started and written its name.
        if (file.session && !file.session->runs().isEmpty()) {
            sessions << file.session;
            result.paths << file.path;
            choice.sessionsOfFirstSide += firstSide.contains(file.path);
        }
    }
    if (!force || cancelled)
        return result;
    if (!firstSide.isEmpty() && (choice.sessionsOfFirstSide == 0 || choice.sessionsOfFirstSide == sessions.size())) {
        result.notes << "One side has no session that can be read.";
        sessions.clear();
        result.paths.clear();
    }
    ChosenPairs pairs;
    for (const auto& [paths, chosen] : pairsByPath)
        pairs[{result.paths.indexOf(paths.first), result.paths.indexOf(paths.second)}] = chosen;
    readHistoryOnce(result.read, sessions, cancelled);
    SideBySide content = setSideBySide(sessions, choice, pairs, result.read.history.get());
    if (content.joiningProblem) {
        const bool fit = sessions.size() <= mostComparedSessions;
        result.notes << content.joiningProblem->message() + (fit ? " Until then, they are compared one by one." : "");
        if (!fit) {
            content = {};
            result.paths.clear();
        }
    }
    result.content = std::make_shared<SideBySide>(std::move(content));
    return result;
}

} // namespace twinbench
