#pragma once

#include "models/compare/history.h"
#include "models/compare/side_by_side.h"
#include "models/display/bar_spec.h"

namespace twinbench {

/// One of `chartColour`.
int colourOf(const JudgedRatio& judged);

/// A chart for each side on equal axes, in which paired rows have one name and colour; or one chart of them all.
/// A point that the shown comparison covers has `cellPayload` as its payload.
std::vector<ChartSpec> sideBySideCurves(const SideBySide& sides, Mode mode, Metric metric, bool overlaid);

QVariant cellPayload(const CellRatio& cell);

/// The pooled ratios, then the cells' as far as `mostBars` allows. All are b's speed, or its energy, as a multiple of
/// a's.
BarSpec ratioBars(const SessionComparison& comparison, Mode mode, Metric metric, size_t mostBars = 200);

BarSpec factorBars(const FactorStudy& study);

ChartSpec historyChart(const CellHistory& history);

} // namespace twinbench
