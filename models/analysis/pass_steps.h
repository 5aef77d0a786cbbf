#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Adds a judged round of a pass to the row's `steps`. The round's figures become those of an unseen prompt of its
/// depth, and it gains the marks of the steps that it builds on. `fixedUs` is the cost of a request with no prompt.
void addStep(std::vector<PassStep>& steps, RoundResult& round, qint64 fixedUs);

} // namespace twinbench
