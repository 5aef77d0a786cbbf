#pragma once

#include "models/export/export_request.h"
#include "models/export/export_source.h"

namespace twinbench {

/// The Sweep view's curves of these rows; those of several sessions are overlaid, in one mode.
Result<ChartSpec> curvesOf(const SourceRows& rows, FigureSlice slice, Across across = Across::Context);

ChartSpec modeRatiosOf(const SourceRows& rows, ModeRatioKind kind);

/// The speed of each later session's rows among these as a multiple of the first session's, by tier.
ChartSpec ratiosOf(const ExportSource& source, const SessionComparisons& comparisons, const SourceRows& rows, Mode mode,
                   Metric metric);

/// The names in a chart's legend, in order.
QStringList seriesNames(const ChartSpec& spec);

} // namespace twinbench
