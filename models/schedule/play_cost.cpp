#include "models/schedule/play_cost.h"

#include "models/plan/plays.h"

#include <algorithm>

namespace twinbench {

std::optional<double> expectedPlaySeconds(const Plan& plan, const CellKey& cell, double ttftMs,
                                          std::optional<double> decodeTps)
{
    if (plan.playsTrace())
        return std::nullopt;
    // The later turns lie deeper than the start, where a token takes longer.
    constexpr double forDepth = 1.5;
    double readingS = 0;
    double writingS = 0;
    double pausedS = 0;
    for (const Turn& turn : conversationOf(plan, cell, 1).turns) {
        readingS += (turn.promptTokens - turn.sharedTokens) * ttftMs / 1000 / cell.context * (turn.base ? forDepth : 1);
        writingS += decodeTps ? turn.outputTokens / *decodeTps : 0;
        pausedS += static_cast<double>(pauseBefore(turn, plan, cell)) / 1000;
    }
    // Agents take turns at prefill, and decode in batches that cost less than each alone.
    const double busyS = readingS * cell.concurrency + writingS * (1 + cell.concurrency) / 2;
    return std::max(busyS, readingS + writingS + pausedS);
}

} // namespace twinbench
