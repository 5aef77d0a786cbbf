#pragma once

#include "models/common/statistics.h"
#include "models/records/records.h"

namespace twinbench {

/// Roughly what an Apple chip's GPU reaches in the MLX probe. A band to sanity-check by, never a reference.
struct ChipBand {
    /// Absent where no single figure holds, as on the M5 with its matrix units.
    std::optional<Interval> gflops;
    Interval gigabytesPerSecond;
};

/// None for a chip that is not in the table.
std::optional<ChipBand> chipBand(const MachineIdentity& machine);

} // namespace twinbench
