#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// Launches to add, by row key and tier.
using ExtraLaunches = QMap<QString, QMap<int, int>>;

/// The alternating launches that would settle unresolved speeds.
struct Settlement {
    ExtraLaunches a;
    ExtraLaunches b;
    /// Figures that more launches would settle, and those that lie too near the margin for that.
    int settled = 0;
    int hopeless = 0;
    int mostLaunches = 0;

    /// Empty if nothing is unresolved.
    QString sentence() const;
};

/// Of all unresolved speeds, or `only` of one.
Settlement settlementOf(const SessionComparison& comparison, const CellRatio* only = nullptr);

/// Those that a stopped run left over, at a tier that it had reached.
int launchesNotBegun(const Session& session, const QString& rowKey, int tier);

/// The session's plan, revised so that a resume measures these launches, with the rows in turn. Launches that were
/// planned and have not begun count toward them.
Plan withExtraLaunches(const Session& session, const ExtraLaunches& extra);

} // namespace twinbench
