#include "models/schedule/workload.h"

#include <algorithm>

namespace twinbench {

const PlannedRound& Workload::nextRound(int heldTokens) const
{
    return *std::find_if(rounds.rbegin(), rounds.rend(),
                         [&](const PlannedRound& round) { return round.expectedCachedTokens <= heldTokens; });
}

Workload workloadOf(const CellKey& cell, int promptTokens, int outputTokens)
{
    const ModeInfo& mode = modeInfo(cell.mode);
    Workload workload;
    if (mode.repeatsPrompt) {
        workload.rounds.push_back({.cell = {cell.row, cell.context, baselineMode, cell.concurrency},
                                   .role = Role::Primer,
                                   .promptTokens = promptTokens,
                                   .outputTokens = outputTokens});
    }
    workload.rounds.push_back({.cell = cell,
                               .promptTokens = promptTokens,
                               .addedTokens = mode.addedTokens,
                               .outputTokens = outputTokens,
                               .expectedCachedTokens = mode.repeatsPrompt ? promptTokens : 0,
                               .startsCold = mode.startsCold});
    return workload;
}

RoundRequest withNewPrompts(const PlannedRound& round, int trial, int attempt, int promptUnits, quint64 seed,
                            int launch)
{
    RoundRequest request{round, trial, attempt, {}, promptUnits, launch};
    for (int stream = 1; stream <= round.cell.concurrency; ++stream)
        request.salts.push_back(saltOf(seed, {round.cell, round.role, trial, attempt, launch}, stream));
    return request;
}

} // namespace twinbench
