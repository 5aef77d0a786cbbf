#pragma once

#include "models/common/statistics.h"
#include "models/records/records.h"

namespace twinbench {

/// The range that an Apple chip's GPU should roughly reach in the MLX probe. It is a sanity check for a machine that
/// has no reference yet, and is too rough to serve as a reference.
struct ChipBand {
    /// Absent where the chip has no single peak figure, such as the M5 with its matrix units.
    std::optional<Interval> gflops;
    Interval gigabytesPerSecond;
};

/// None for a chip that is not in the table.
std::optional<ChipBand> chipBand(const MachineIdentity& machine);

} // namespace twinbench
