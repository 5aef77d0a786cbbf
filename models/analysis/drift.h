#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Whether the row's smallest tier had slowed when it was measured again during this visit to the server.
std::optional<Finding> findDrift(const RowResult& row, const Visit* visit);

} // namespace twinbench
