#include "models/analysis/pool_cell.h"

#include "models/analysis/judge_round.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

using Rounds = std::vector<const RoundResult*>;

template <class Read>
std::vector<double> samplesOf(const Rounds& rounds, Read read)
{
    std::vector<double> samples;
    for (const RoundResult* round : rounds) {
        if (const std::optional<double> value = read(*round))
            samples.push_back(*value);
    }
    return samples;
}

std::vector<double> figureSamples(const Rounds& rounds, std::optional<double> TrialFigures::*member)
{
    return samplesOf(rounds, [&](const RoundResult& round) { return round.figure(member); });
}

void separateWindows(CellResult& cell)
{
    const std::optional<int> contextLimit = cell.visit->server.contextLimit;
    for (RoundResult& round : cell.rounds) {
        const std::optional<int> own = round.streams.front().visit->server.contextLimit;
        if (own && contextLimit && own != contextLimit) {
            markRound(round,
                      {FindingCode::ContextLimitChanged,
                       text("It was measured under a window of %1 tokens; later trials had %2.", *own, *contextLimit)});
        }
    }
}

void poolStreams(CellResult& cell, const Rounds& accepted)
{
    qint64 drafted = 0;
    qint64 kept = 0;
    cell.cacheProof = accepted.empty() ? CacheProof::None : CacheProof::Counter;
    for (const RoundResult* round : accepted) {
        for (const TrialResult& stream : round->streams) {
            cell.cacheProof = std::max(cell.cacheProof, stream.cacheProof);
            drafted += stream.record->usage.draftTokens.value_or(0);
            kept += stream.record->usage.draftAccepted.value_or(0);
            if (const auto bytes = stream.record->peakMemoryBytes)
                cell.peakMemoryGb = std::max(cell.peakMemoryGb.value_or(0), static_cast<double>(*bytes) / 1e9);
        }
    }
    if (drafted > 0)
        cell.draftAcceptance = static_cast<double>(kept) / static_cast<double>(drafted);
}

} // namespace

void poolCell(CellResult& cell)
{
    if (cell.skip)
        cell.findings << *cell.skip;
    if (cell.rounds.empty())
        return;
    cell.visit = cell.rounds.back().streams.front().visit;
    separateWindows(cell);
    Rounds accepted;
    for (const RoundResult& round : cell.rounds) {
        mergeFindings(cell.findings, round.findings());
        if (round.status == Status::Accepted)
            accepted.push_back(&round);
    }
    cell.roundsAccepted = static_cast<int>(accepted.size());
    cell.roundsDropped = static_cast<int>(cell.rounds.size() - accepted.size());
    cell.ttftMs = estimate(figureSamples(accepted, &TrialFigures::ttftMs));
    cell.prefillTps = estimate(figureSamples(accepted, &TrialFigures::prefillTps));
    cell.decodeTps = estimate(figureSamples(accepted, &TrialFigures::decodeTps));
    cell.loadMs = estimate(figureSamples(accepted, &TrialFigures::loadMs));
    cell.firstPrefillMs = estimate(figureSamples(accepted, &TrialFigures::firstPrefillMs));
    cell.serverPrefillTps = median(figureSamples(accepted, &TrialFigures::serverPrefillTps));
    cell.serverDecodeTps = median(figureSamples(accepted, &TrialFigures::serverDecodeTps));
    cell.aggregateTps = estimate(samplesOf(accepted, [](const RoundResult& round) { return round.aggregateTps; }));
    cell.overlap = median(samplesOf(accepted, [](const RoundResult& round) { return round.overlap; }));
    poolStreams(cell, accepted);
}

} // namespace twinbench
