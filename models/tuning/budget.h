#pragma once

#include "models/tuning/tuning.h"

namespace twinbench {

/// How far a search's time goes.
struct Budget {
    /// Below 0 once it is overdrawn.
    double secondsLeft = 0;
    /// What a launch usually takes, with all that comes between two. None before the first.
    std::optional<double> secondsPerLaunch;
    Allowance allowance;

    bool hasTimeFor(int launches) const { return secondsLeft >= launches * secondsPerLaunch.value_or(0); }
};

/// What it costs to score a row and its reference, in launches.
constexpr int launchesPerScoring = 4;

/// The runs before the latest count up to their last trial. Without `now`, so does the latest.
Budget budgetOf(const Session& session, const Tuning& tuning, const QDateTime& now = {});

/// About how many more launches the search will make within that budget.
int launchesLeftIn(const Session& session, const Tuning& tuning, const Budget& budget);

/// About what the budget has to be for the search to make all the launches that it wants.
int minutesToFinish(const Session& session, const Tuning& tuning);

} // namespace twinbench
