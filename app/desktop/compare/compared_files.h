#pragma once

#include "app/desktop/compare/watched_session.h"
#include "models/compare/side_by_side.h"

namespace twinbench {

/// The files that Compare shows, and what has been read for them. A value, so that a background job can bring it up to
/// date.
struct ComparedFiles {
    QList<WatchedSession> files;
    /// Null until it is read. Reset it when the library changes.
    std::shared_ptr<const LaunchHistory> history;
    /// The anchors of the sessions that `history` was read for.
    QStringList historyAnchors;

    QStringList paths() const;
    bool isBeingMeasured() const;
};

/// Rows that the analyst paired by hand, by the paths of the baseline and of the other session.
using PairsByPath = std::map<std::pair<QString, QString>, QList<RowPair>>;

struct Compared {
    ComparedFiles read;
    /// Null if nothing has changed.
    std::shared_ptr<const SideBySide> content;
    /// The path of each session in `content`, in the same order.
    QStringList paths;
    /// What is wrong with the files, or with the sides that they were to form.
    QStringList notes;
};

/// It blocks. `force` compares again even if no file has changed.
Compared compareFiles(ComparedFiles files, CompareChoice choice, const PairsByPath& pairsByPath, bool force,
                      const std::atomic_bool& cancelled);

} // namespace twinbench
