#pragma once

#include "models/analysis/metrics.h"
#include "models/display/table.h"

namespace twinbench {

// A metric as a column of a table that people read. CSV has its own columns, in session_tables.h.

/// "Decode tok/s". A time has no unit in its heading, since each value carries its own.
QString columnHeading(Metric metric);

/// A time as "3.21 s", anything else as a number, or unknown.
Value medianForReading(Metric metric, const std::optional<Estimate>& estimate);

} // namespace twinbench
