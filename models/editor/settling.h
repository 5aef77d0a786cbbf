#pragma once

#include "models/compare/side_by_side.h"
#include "models/editor/catalogue.h"

namespace twinbench {

/// What only the window knows of a compared session.
struct SessionPlace {
    QString path;
    /// This machine measured it.
    bool isOwn = false;
    /// It came from "Run on…", and goes on at its host.
    bool isMirror = false;
    bool isWritable = true;
    /// Its plan with full paths, so that its rows can join those of a plan from another folder.
    Plan portablePlan;
};

/// A plan to run for "Settle It".
struct SettlingRun {
    /// The index of the session that it revises. None: it makes a new session.
    std::optional<int> session;
    Plan plan;
};

struct Settling {
    /// They run at once, each on its own machine.
    QList<SettlingRun> runs;
    /// Paragraphs for the analyst: what will be measured, then what is left to do elsewhere.
    QStringList explanation;
};

/// How the launches that `settlementOf` asks for can be measured from here, or why they cannot and what to do instead.
/// `places` are those of the content's sessions.
Result<Settling> settlingOf(const SideBySide& content, const CellRatio* only, const QList<SessionPlace>& places,
                            const Catalogue& catalogue);

} // namespace twinbench
