#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// Gives a judged round the GPU's energy for each token, from the power readings that lie inside its prefill or its
/// decode. A phase that is too short to hold a reading gets none.
void addEnergy(RoundResult& round, const MachineLog& log);

} // namespace twinbench
