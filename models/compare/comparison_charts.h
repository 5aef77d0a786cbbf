#pragma once

#include "models/compare/history.h"
#include "models/compare/side_by_side.h"
#include "models/display/bar_spec.h"

namespace twinbench {

/// One of `chartColour`.
int colourOf(const JudgedRatio& judged);

ChartAxis comparedAxis(Metric metric);
/// For a title: "decode speed" or "TTFT".
QString comparedTopic(Metric metric);
/// "Source: …" for sides that were imported with a credit; else empty.
QString creditOf(const QList<CompareSide>& sides);

/// Names a cell's place in the grid, whatever its metric.
QVariant cellPayload(const CellRatio& cell);

/// The pooled ratios, then the cells' as far as `mostBars` allows. All are b's speed, or its energy, as a multiple of
/// a's.
BarSpec ratioBars(const SessionComparison& comparison, Mode mode, Metric metric, size_t mostBars = 200);

BarSpec factorBars(const FactorStudy& study);

ChartSpec historyChart(const CellHistory& history);

} // namespace twinbench
