#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Marks the cells of one family that lie far from the curve of the others, and unmarks those that no longer do.
/// Returns the keys of the rows whose findings changed.
QStringList markOffCurve(const std::vector<RowResult*>& rows);

} // namespace twinbench
