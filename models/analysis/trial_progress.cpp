#include "models/analysis/trial_progress.h"

#include "models/analysis/row_result.h"

#include <algorithm>

namespace twinbench {
namespace {

bool needsAnotherAttempt(const RoundResult& last)
{
    constexpr int mostAttempts = 3;
    // Neither of these two is the trial's own fault, so they do not use up its attempts.
    if (last.status == Status::Excluded && last.hasFinding(FindingCode::MachineUnhealthy))
        return true;
    return last.worthRetrying() &&
           (last.first().attempt < mostAttempts || last.hasFinding(FindingCode::ContextLimitChanged));
}

} // namespace

TrialProgress progressOf(const std::vector<RoundResult>& rounds)
{
    std::vector<std::pair<int, const RoundResult*>> byTrial;
    byTrial.reserve(rounds.size());
    for (const RoundResult& round : rounds)
        byTrial.emplace_back(round.first().trial, &round);
    // The second half of each pair keeps the attempts of a trial in order.
    if (!std::is_sorted(byTrial.begin(), byTrial.end()))
        std::sort(byTrial.begin(), byTrial.end());

    TrialProgress progress;
    for (size_t index = 0; index < byTrial.size(); ++index) {
        const auto [trial, round] = byTrial[index];
        if (index + 1 < byTrial.size() && byTrial[index + 1].first == trial)
            continue;
        if (needsAnotherAttempt(*round))
            progress.retries[trial] = round->first().attempt + 1;
        else
            ++progress.finished;
        if (trial == progress.firstUntried)
            ++progress.firstUntried;
    }
    return progress;
}

} // namespace twinbench
