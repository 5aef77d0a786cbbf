#pragma once

#include "models/analysis/metrics.h"
#include "models/tuning/objections.h"
#include "models/tuning/search.h"

namespace twinbench {

/// A session's search for settings, so far. Its rows are the plan's, by index. It lasts until the session changes.
struct Tuning {
    /// One of the launches that a stage has planned.
    struct Launch {
        int row = 0;
        int stage = 0;
        int place = 0;
        /// Among its row's launches, from 1.
        int number = 1;
        /// Launches with the same one get the same prompts.
        int textRound = 0;
        /// It has had all its trials.
        bool isFinished = false;
    };

    Search search;
    std::vector<const RowResult*> rows;
    /// Null for a row that has no such cell.
    std::vector<const CellResult*> cells;
    std::vector<std::optional<Objection>> objections;
    std::vector<Launch> launches;

    /// Those of the latest stage that are not finished, and whose row can still win.
    std::vector<Launch> dueLaunches() const;
    /// Null if it has not begun.
    const RoundResult* lastRoundOf(const Launch& launch) const;
    /// The logarithm of that launch's speed in the metric: higher is better. None if it has no such figure.
    std::optional<double> logSpeedOf(const Launch& launch, Metric metric) const;
    /// Whether launches are due, or a further stage would follow if time allowed.
    bool hasWorkLeft() const;
};

inline bool holdsSearch(const Session& session)
{
    return session.plan().tune && !session.plan().rows.isEmpty();
}

/// Of a session that `holdsSearch`.
Tuning tuningOf(const Session& session);

Metric metricOf(TuneGoal goal);

/// The confirmation's ratio in another metric, from the same pairs of launches.
std::optional<LogRatio> confirmedRatio(const Tuning& tuning, const Confirmation& confirmation, Metric metric);

/// The row that is scored for the candidate's KL divergence: the simplest that changes the output in the same way, and
/// does not speculate. None if the candidate leaves the output alone, or no row can stand for it.
std::optional<int> scoredRowFor(const Tuning& tuning, const Plan& plan, int row);

} // namespace twinbench
