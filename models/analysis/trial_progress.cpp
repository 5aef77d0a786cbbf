#include "models/analysis/trial_progress.h"

#include "models/analysis/failure.h"
#include "models/analysis/row_result.h"

#include <algorithm>

namespace twinbench {
namespace {

bool needsAnotherAttempt(const RoundResult& last, bool gaveUpTokenIds)
{
    constexpr int mostAttempts = 3;
    // A sick machine or a changed window is not the trial's own fault, so neither uses up its attempts.
    if (last.status == Status::Excluded && last.hasFinding(FindingCode::MachineUnhealthy))
        return true;
    const auto choked = [](const TrialResult& stream) { return chokedOnTokenIds(*stream.record); };
    if (gaveUpTokenIds && last.first().attempt < mostAttempts &&
        std::any_of(last.streams.begin(), last.streams.end(), choked))
        return true;
    return last.worthRetrying() &&
           (last.first().attempt < mostAttempts || last.hasFinding(FindingCode::ContextLimitChanged));
}

} // namespace

TrialProgress progressOf(const std::vector<RoundResult>& rounds, bool gaveUpTokenIds)
{
    using LaunchAndTrial = std::pair<int, int>;
    std::vector<std::pair<LaunchAndTrial, const RoundResult*>> byTrial;
    byTrial.reserve(rounds.size());
    for (const RoundResult& round : rounds)
        byTrial.emplace_back(LaunchAndTrial(round.first().launch(), round.first().trial), &round);
    // The second half of each pair keeps the attempts of a trial in order.
    if (!std::is_sorted(byTrial.begin(), byTrial.end()))
        std::sort(byTrial.begin(), byTrial.end());

    TrialProgress progress;
    for (size_t index = 0; index < byTrial.size(); ++index) {
        const auto [place, round] = byTrial[index];
        if (index + 1 < byTrial.size() && byTrial[index + 1].first == place)
            continue;
        const int trial = place.second;
        LaunchProgress& launch = progress.byLaunch[place.first];
        if (needsAnotherAttempt(*round, gaveUpTokenIds))
            launch.retries[trial] = round->first().attempt + 1;
        else
            ++progress.finished;
        if (trial == launch.firstUntried)
            ++launch.firstUntried;
    }
    return progress;
}

} // namespace twinbench
