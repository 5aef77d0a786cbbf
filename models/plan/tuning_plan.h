#pragma once

// What follows from a plan that searches for settings.

#include "models/plan/variations.h"

namespace twinbench {

namespace limits {
constexpr int minConfirmingLaunches = 3;
constexpr int maxBudgetMinutes = 7 * 24 * 60;
} // namespace limits

Result<TuneGoal> parseTuneGoal(const QString& typed);

/// The plan as a search for that goal. A plan that is none yet also gets the trials and launches that suit one.
Plan withTuneGoal(Plan plan, TuneGoal goal);

/// A search has one cell for each row: at the plan's largest context, with its most streams, and of new prompts.
Plan withOneCell(Plan plan);

/// Keeps the plan's only row as the baseline, and adds a candidate for each setup that differs from it.
Result<Plan> withCandidates(Plan plan, const QList<Setup>& setups);

/// The cell of a row of a plan that `checkTuning` accepts.
CellKey searchedCell(const Plan& plan, const QString& row);

/// Whether the candidate differs from the baseline in how it speculates.
bool changesSpeculation(const Plan& plan, const RowSpec& row);

/// Those of the candidate's settings that change what the model predicts. Empty if it has none.
TextMap outputChangesOf(const Plan& plan, const RowSpec& row);

/// The part of `checkPlan` that is about a search.
Result<> checkTuning(const Plan& plan);

} // namespace twinbench
