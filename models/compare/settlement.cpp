#include "models/compare/settlement.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {

QString Settlement::sentence() const
{
    if (settled + hopeless == 0)
        return {};
    const QString unresolved =
        text("%1 %2 unresolved.", counted(settled + hopeless, "ratio"), settled + hopeless == 1 ? "is" : "are");
    if (settled == 0) {
        return text("%1 Settling that would take over %2 more launches: widen the margin, or quieten the machines.",
                    unresolved, mostPracticalLaunches);
    }
    return text("%1 About %2 on each side, taken in turn, would settle %3.", unresolved,
                counted(mostLaunches, "more launch"),
                hopeless > 0 ? text("%1 of them", settled) : QString(settled == 1 ? "it" : "them"));
}

Settlement settlementOf(const SessionComparison& comparison, const CellRatio* only)
{
    Settlement settlement;
    std::map<int, int> launchesOfRows;
    std::vector<const CellRatio*> settled;
    for (const CellRatio& cell : comparison.cells) {
        const auto place = [](const CellRatio& each) {
            return std::tie(each.row, each.context, each.concurrency, each.mode, each.metric);
        };
        if (!isSpeed(cell.metric) || cell.verdict != RatioVerdict::Unresolved ||
            (!cell.logRatio && !cell.moreLaunches) || (only && place(cell) != place(*only)))
            continue;
        ++(cell.moreLaunches ? settlement.settled : settlement.hopeless);
        if (cell.moreLaunches) {
            settled.push_back(&cell);
            launchesOfRows[cell.row] = std::max(launchesOfRows[cell.row], *cell.moreLaunches);
            settlement.mostLaunches = std::max(settlement.mostLaunches, *cell.moreLaunches);
        }
    }
    // All tiers of a row get as many, since the load is the same and they are pooled launch by launch.
    for (const CellRatio* cell : settled) {
        const ComparedRow& row = comparison.rows[cell->row];
        settlement.a[row.a][cell->context] = settlement.b[row.b][cell->context] = launchesOfRows[cell->row];
    }
    return settlement;
}

int launchesNotBegun(const Session& session, const QString& rowKey, int tier)
{
    int begun = 0;
    for (const CellResult& cell : session.result(rowKey).cells) {
        if (cell.key.context == tier && !cell.progress.byLaunch.empty())
            begun = std::max(begun, cell.progress.byLaunch.rbegin()->first);
    }
    const RowSpec* row = session.plan().row(rowKey);
    return row && begun > 0 ? std::max(0, session.plan().launchesOf(*row, tier) - begun) : 0;
}

Plan withExtraLaunches(const Session& session, const ExtraLaunches& extra)
{
    Plan plan = session.plan();
    for (RowSpec& row : plan.rows) {
        const QMap<int, int> tiers = extra.value(row.key);
        for (auto tier = tiers.begin(); tier != tiers.end(); ++tier) {
            int& more = row.moreLaunches[tier.key()];
            const int pending = launchesNotBegun(session, row.key, tier.key());
            more = std::min(more + std::max(0, *tier - pending), limits::maxLaunches);
            if (more == 0)
                row.moreLaunches.remove(tier.key());
        }
    }
    plan.order.reset();
    // The launches are a fixed number, and a deadline of the earlier run does not apply to them.
    plan.finishBy.reset();
    return plan;
}

} // namespace twinbench
