#pragma once

// "Which settings?" makes a search, or an ordinary plan with a row for each combination.

#include "models/editor/catalogue.h"
#include "models/plan/offered_settings.h"
#include "models/session/session.h"

namespace twinbench {

/// A search that has only its baseline so far.
Plan baselinePlan(const ModelChoice& model, const QStringList& arguments, TuneGoal goal, int context);

/// That plan with a candidate for each combination.
Result<Plan> planOfSearch(const Plan& baseline, const Variations& variations);

/// The same rows as a plan that measures them all alike.
Plan withoutSearch(Plan search);

/// `draft` with the winner of the session's search as a row, and its baseline beside it. A draft that is a search
/// itself, or of another workload, gives way to a new plan.
Plan withWinnerAdded(const Plan& draft, const Session& session);

/// Reads one line of the dialog: values with commas or spaces between.
Result<QStringList> parseSettingValues(const QString& typed);

/// Reads flags with their values, such as "-t 4,8 --poll 0,50". A flag alone is tried with and without.
Result<Variations> parseOtherSettings(const QString& typed);

} // namespace twinbench
