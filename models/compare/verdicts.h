#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// Gives each cell with both figures its ratio and verdict, and pools them overall and by model.
void judgeRatios(SessionComparison& comparison);

/// `same` is decided first. A difference needs a p-value up to `cutoff`, and a ratio beyond the margin.
RatioVerdict ratioVerdict(const JudgedRatio& judged, double margin, double cutoff);

/// The cells in which b is shown to be below `share` of a's speed.
std::vector<const CellRatio*> cellsShownBelow(const SessionComparison& comparison, double share);

/// Trials to add, by row key and tier.
using ExtraTrials = QMap<QString, QMap<int, int>>;

/// What would settle the unresolved speeds.
struct Settlement {
    ExtraTrials a;
    ExtraTrials b;
    /// Figures that more trials would settle, and those that lie too near the margin for that.
    int settled = 0;
    int hopeless = 0;
    int mostTrials = 0;

    /// Empty if nothing is unresolved.
    QString sentence() const;
};

Settlement settlementOf(const SessionComparison& comparison);

/// The session's plan, revised so that a resume measures these trials.
Plan withExtraTrials(const Session& session, const ExtraTrials& extra);

} // namespace twinbench
