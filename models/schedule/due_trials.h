#pragma once

#include "models/session/session.h"

#include <set>

namespace twinbench {

/// An attempt at a trial that the plan still wants.
struct DueTrial {
    CellKey cell;
    int trial = 1;
    int attempt = 1;
    int launch = 1;

    bool operator==(const DueTrial&) const = default;
};

/// The lowest due trial, in the lowest launch that has one, of each of the row's planned cells that has one and is not
/// among those `leftOut`. Once those are done, a plan with limits gets the numbers of agents that its search needs.
std::vector<DueTrial> dueTrials(const Session& session, const RowSpec& row, const std::set<CellKey>& leftOut);

/// The cell's lowest due trial in that launch, whether or not the plan has so many. A search adds launches of its own.
std::optional<DueTrial> dueTrialInLaunch(const Session& session, const CellKey& cell, int launch);

/// The one to measure first: warm cells before cold ones, then by trial, and within a trial by tier. The first trial
/// takes the tiers from small to large, so that curves appear early. Later trials shuffle them by `seed`, because a
/// long prompt can slow the request after it. A pass follows the other trials of its number, and always climbs.
/// `due` are of one row, and not empty.
DueTrial firstInOrder(const std::vector<DueTrial>& due, const Plan& plan, quint64 seed);

/// How many of the row's cells have had all the trials that `repeat_until` allows, and still lack its precision.
int cellsShortOfPrecision(const Plan& plan, const RowResult& row);

} // namespace twinbench
