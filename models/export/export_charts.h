#pragma once

#include "models/display/chart_spec.h"
#include "models/export/export_request.h"
#include "models/export/export_source.h"

namespace twinbench {

/// For each of these rows that is in a later session: its speed, or its energy, as a multiple of its counterpart's in
/// the first, by tier.
ChartSpec ratiosOf(const ExportSource& source, const SessionComparisons& comparisons, const SourceRows& rows, Mode mode,
                   Metric metric);

} // namespace twinbench
