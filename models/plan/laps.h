#pragma once

#include "models/plan/plan.h"

#include <compare>
#include <map>
#include <vector>

namespace twinbench {

/// The launches that were planned to follow one another, one of each row.
struct Lap {
    /// The revision of the plan that added it.
    int revision = 0;
    /// Its place among the laps of that revision, from 1.
    int place = 1;
    /// Its rows take turns. Launches of two rows in such a lap are neighbours in time, and are compared as a pair.
    bool alternates = false;

    auto operator<=>(const Lap&) const = default;
};

/// The lap of every launch of a session. A launch's number does not tell it, since a revision can add launches to some
/// rows or tiers and not to others.
class Laps {
public:
    void addRevision(const Plan& plan);

    Lap lapOf(const CellKey& cell, int launch) const;
    /// The look that this launch was planned for: 1 in the first plan, and one more for each revision that added some.
    int lookOf(const CellKey& cell, int launch) const;
    /// The last launch that was planned for the same look.
    int lastLaunchOfLook(const CellKey& cell, int launch) const;

private:
    struct AddedLaunches {
        int revision = 0;
        int lastLaunch = 0;
        bool alternates = false;
    };

    const std::vector<AddedLaunches>& additionsTo(const CellKey& cell) const;

    int m_revisions = 0;
    /// By row key and tier.
    std::map<std::pair<QString, int>, std::vector<AddedLaunches>> m_additions;
};

} // namespace twinbench
