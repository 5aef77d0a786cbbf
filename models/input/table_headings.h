#pragma once

#include "models/input/raw_table.h"

namespace twinbench {

/// Fills in the `headings`, the `caption` and the `place` of a text's tables, from what stands before each.
void placeUnderHeadings(std::vector<RawTable>& tables);

} // namespace twinbench
