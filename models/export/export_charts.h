#pragma once

#include "models/export/export_request.h"
#include "models/export/export_source.h"

namespace twinbench {

/// The Sweep view's curves of these rows; those of several sessions are overlaid, in one mode.
Result<ChartSpec> curvesOf(const SourceRows& rows, FigureSlice slice, Across across = Across::Context);

ChartSpec modeRatiosOf(const SourceRows& rows, ModeRatioKind kind);

/// For each of these rows that is in a later session: its speed, or its energy, as a multiple of its counterpart's in
/// the first, by tier.
ChartSpec ratiosOf(const ExportSource& source, const SessionComparisons& comparisons, const SourceRows& rows, Mode mode,
                   Metric metric);

/// The names in a chart's legend, in order.
QStringList seriesNames(const ChartSpec& spec);

} // namespace twinbench
