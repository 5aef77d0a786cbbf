#pragma once

#include "models/editor/catalogue.h"
#include "models/session/session.h"

namespace twinbench {

// Each takes a plan and returns the edited one. New rows have no key yet.

/// A place in the grid: every mode and concurrency of a row at a tier.
struct GridSpot {
    QString row;
    int tier = 0;

    bool operator==(const GridSpot&) const = default;
};

/// The plan's tiers and any that only a row has, ascending.
QList<int> allTiers(const Plan& plan);

Plan withTicks(Plan plan, const QList<GridSpot>& spots, bool ticked);
/// Reads one tier or a list of them, and ticks them in every row.
Result<Plan> withTypedTiers(Plan plan, const QString& typed);
Plan withoutTiers(Plan plan, const QList<int>& tiers);

/// Returns the server's name in the plan, which may have it already, or another of that name.
QString addServer(Plan& plan, const QString& wantedName, const ServerSpec& spec);
/// Leaves out models that the plan already has.
Plan withModels(Plan plan, const QList<ModelChoice>& choices);
/// Also drops servers that no row uses any more.
Plan withoutRows(Plan plan, const QStringList& keys);
/// The row with no key, under a setup name that no other row has.
RowSpec copyAsNewSetup(const RowSpec& row);
/// Replaces the row of that key; one without a key goes after the last row of the same model.
Plan withRow(Plan plan, const RowSpec& row);

/// Plans `count` more trials for these spots, on top of those measured or already planned.
Plan withMoreTrials(Plan plan, const Session& session, const QList<GridSpot>& spots, int count);
bool hasSeveralLaunches(const Plan& plan, const GridSpot& spot);
enum class Repeat { OneLaunch, AllLaunches };
/// Plans the trials of these spots once more. A spot with several launches gets new launches, since a launch that is
/// over cannot take more trials.
Plan withMeasuredAgain(Plan plan, const Session& session, const QList<GridSpot>& spots, Repeat repeat);

/// For every server and row that names the program by a path, whose full form is `from`.
Plan withProgramMoved(Plan plan, const QString& from, const QString& to);

bool isCold(const Plan& plan);
Plan withCold(Plan plan, bool cold);
Plan withMode(Plan plan, Mode mode, bool present);
Plan withEviction(Plan plan, bool evict);

/// A session's plan for a fresh run: without the trials and launches that were added to single cells.
Plan planToRunAgain(Plan plan, const QString& name);

/// Refuses a revision that would change the meaning of what the session has already measured.
Result<> checkEdit(const Session& session, const Plan& revised);

} // namespace twinbench
