#pragma once

#include "models/analysis/metrics.h"

namespace twinbench {

// A metric as a column of a table that people read. CSV has its own columns, in session_tables.h.

/// "Decode tok/s". A time has no unit in its heading, since each value carries its own.
QString columnHeading(Metric metric);

} // namespace twinbench
