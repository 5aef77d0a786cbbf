#include "models/analysis/energy.h"

#include "models/analysis/machine_findings.h"
#include "models/health/host_state.h"

namespace twinbench {

void addEnergy(RoundResult& round, const MachineLog& log)
{
    if (log.host.isEmpty())
        return;
    const TrialResult& first = round.streams.front();
    const auto joulesPerToken = [&](qint64 fromUs, qint64 toUs, std::optional<double> tokensPerSecond) {
        const auto watts = stateOf(hostReadingsOf(log, *first.record, fromUs, toUs, true)).gpuWatts;
        // Zero watts means that the meter is broken or the GPU was not used, not that the tokens were free.
        return watts > 0 && tokensPerSecond > 0 ? std::optional(*watts / *tokensPerSecond) : std::nullopt;
    };
    // With several streams, one's prefill runs beside another's decode, so the power cannot be put down to prefill.
    if (round.streams.size() == 1)
        round.prefillJoulesPerToken = joulesPerToken(0, first.timing.firstUs, first.figures.prefillTps);
    round.decodeJoulesPerToken = joulesPerToken(first.timing.firstUs, first.timing.lastUs, round.aggregateTps);
}

} // namespace twinbench
