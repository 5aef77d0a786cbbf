#pragma once

#include "models/analysis/pass_result.h"

namespace twinbench {

struct SpeedAtDepth {
    int depth = 0;
    /// The middle of the tokens that the speed was taken over.
    double middle = 0;
    double tokensPerSecond = 0;
};

/// A token's time grows in a straight line with the depth. These are the places where it leaves one line for another,
/// and stays there. `speeds` are by rising depth. The cliffs have no cause yet.
std::vector<Cliff> findCliffs(Phase phase, const std::vector<SpeedAtDepth>& speeds);

} // namespace twinbench
