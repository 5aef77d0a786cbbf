#pragma once

#include "models/compare/comparison.h"

#include <functional>

namespace twinbench {

/// How far the trials of a launch scatter, pooled over the launches.
Spread trialSpreadOf(const Estimate& figure);

/// `around` is the spread of the trials in cells like it.
LaunchSeries launchSeriesOf(const Estimate& figure, const std::function<Lap(int launch)>& lapOf,
                            const Spread& around = {});

/// The laps that two cells of one session had in different runs, as when one row failed and was resumed later.
std::set<Lap> brokenLaps(const Laps& laps, const CellResult* a, const CellResult* b);

/// Sets the `evidence` of every cell that has both figures.
void gatherEvidence(SessionComparison& comparison, const CompareSide& a, const CompareSide& b,
                    const LaunchHistory* history);

} // namespace twinbench
