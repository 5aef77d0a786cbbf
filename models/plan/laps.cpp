#include "models/plan/laps.h"

#include <algorithm>

namespace twinbench {

void Laps::addRevision(const Plan& plan)
{
    ++m_revisions;
    const bool alternates = plan.alternates();
    for (const RowSpec& row : plan.rows) {
        for (const int tier : plan.tiersOf(row)) {
            std::vector<AddedLaunches>& additions = m_additions[{row.key, tier}];
            if (const int launches = plan.launchesOf(row, tier);
                additions.empty() || additions.back().lastLaunch < launches)
                additions.push_back({m_revisions, launches, alternates});
            // Launches that were planned to alternate may not have begun, and would now go row by row.
            if (plan.order == RowOrder::ByRow)
                additions.back().alternates = false;
        }
    }
}

Lap Laps::lapOf(const CellKey& cell, int launch) const
{
    int before = 0;
    for (const AddedLaunches& added : additionsTo(cell)) {
        if (launch <= added.lastLaunch)
            return {added.revision, launch - before, added.alternates};
        before = added.lastLaunch;
    }
    return {0, launch};
}

int Laps::lookOf(const CellKey& cell, int launch) const
{
    const auto& additions = additionsTo(cell);
    return 1 + static_cast<int>(std::count_if(additions.begin(), additions.end(),
                                              [&](const AddedLaunches& added) { return added.lastLaunch < launch; }));
}

int Laps::lastLaunchOfLook(const CellKey& cell, int launch) const
{
    for (const AddedLaunches& added : additionsTo(cell)) {
        if (launch <= added.lastLaunch)
            return added.lastLaunch;
    }
    return launch;
}

const std::vector<Laps::AddedLaunches>& Laps::additionsTo(const CellKey& cell) const
{
    static const std::vector<AddedLaunches> none;
    const auto found = m_additions.find({cell.row, cell.context});
    return found == m_additions.end() ? none : found->second;
}

} // namespace twinbench
