#pragma once

#include "models/analysis/pass_result.h"

namespace twinbench {

struct SpeedAtDepth {
    int depth = 0;
    /// The middle of the tokens that the speed was taken over.
    double middle = 0;
    double tokensPerSecond = 0;
};

struct CurveShape {
    /// They have no cause yet.
    std::vector<Cliff> cliffs;
    /// The line that the deepest points lie on. None with too few points.
    std::optional<TokenCost> last;
};

/// A token's time grows in a straight line with the depth. A cliff is where it leaves one line for another, and
/// stays there. `speeds` are by rising depth.
CurveShape shapeOf(Phase phase, const std::vector<SpeedAtDepth>& speeds);

} // namespace twinbench
