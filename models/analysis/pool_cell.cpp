#include "models/analysis/pool_cell.h"

#include "models/analysis/cell_shape.h"
#include "models/analysis/judge_round.h"
#include "models/analysis/metrics.h"
#include "models/common/text.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

using Rounds = std::vector<const RoundResult*>;

/// Pools every metric that has a sample for each round. `launches` has the launch of each accepted round.
void poolSamples(CellResult& cell, const Rounds& accepted, const std::vector<int>& launches)
{
    for (const Metric metric : allMetrics()) {
        const MetricInfo& info = metricInfo(metric);
        if (!info.ofTrial && !info.ofRound)
            continue;
        std::vector<double> samples;
        std::vector<int> launchesOfSamples;
        for (size_t index = 0; index < accepted.size(); ++index) {
            const RoundResult& round = *accepted[index];
            const auto add = [&](const std::optional<double>& value) {
                if (!value)
                    return;
                samples.push_back(*value);
                launchesOfSamples.push_back(launches[index]);
            };
            // The same as `figureOf`, without copying the value: this runs for all of a cell's rounds after each trial.
            if (!info.ofTrial)
                add(round.*info.ofRound);
            else if (round.streams.size() == 1)
                add(round.streams.front().figures.*info.ofTrial);
            else
                add(round.figure(info.ofTrial));
        }
        if (info.estimate)
            cell.*info.estimate = estimate(std::move(samples), std::move(launchesOfSamples));
        else
            cell.*info.value = median(std::move(samples));
    }
}

/// The context limit changes speed and memory, so only rounds under the cell's latest limit are pooled.
void dropRoundsUnderOtherLimits(CellResult& cell)
{
    const std::optional<int> contextLimit = cell.visit->server.contextLimit;
    for (RoundResult& round : cell.rounds) {
        const std::optional<int> own = round.streams.front().visit->server.contextLimit;
        if (own && contextLimit && own != contextLimit) {
            markRound(round, {FindingCode::ContextLimitChanged,
                              text("It was measured under a context window of %1 tokens; later trials had %2.", *own,
                                   *contextLimit)});
        }
    }
}

/// What is not a median over rounds: the weakest cache proof, the peak of memory and the share of drafts kept.
void poolStreams(CellResult& cell, const Rounds& accepted)
{
    qint64 drafted = 0;
    qint64 kept = 0;
    cell.cacheProof = accepted.empty() ? CacheProof::None : CacheProof::Counter;
    for (const RoundResult* round : accepted) {
        for (const TrialResult& stream : round->streams) {
            if (stream.status == Status::Accepted)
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

/// Under load, a median can be a wait that no request had, so the slow end is kept beside it.
void poolWaits(CellResult& cell, const Rounds& accepted)
{
    std::vector<double> waitsMs;
    size_t queuedRounds = 0;
    for (const RoundResult* round : accepted) {
        queuedRounds += round->queued;
        for (const TrialResult& stream : round->streams) {
            if (stream.figures.ttftMs)
                waitsMs.push_back(*stream.figures.ttftMs);
        }
    }
    if (waitsMs.empty())
        return;
    cell.ttftMaxMs = *std::max_element(waitsMs.begin(), waitsMs.end());
    cell.ttftP95Ms = quantileInPlace(waitsMs, 0.95);
    cell.queued = 2 * queuedRounds >= accepted.size();
}

/// A conversation's typical wait is that of its turns, and its speed that of the whole.
void poolPlays(CellResult& cell, const Rounds& accepted, const std::vector<int>& launches)
{
    const quint64 shape = cell.shapeOfPlays();
    std::vector<double> allWaitsMs;
    std::map<Metric, std::pair<std::vector<double>, std::vector<int>>> samples;
    for (size_t index = 0; index < accepted.size(); ++index) {
        const RoundResult& round = *accepted[index];
        const PlayResult& play = *round.play;
        const auto add = [&](Metric metric, std::optional<double> value) {
            if (value > 0) {
                samples[metric].first.push_back(*value);
                samples[metric].second.push_back(launches[index]);
            }
        };
        // While several agents start they queue for their long first prompts, and at the end fewer are left.
        const bool takesAll = cell.key.concurrency == 1 || std::ranges::none_of(play.turns, &TurnResult::isSteady);
        std::vector<double> waitsMs;
        std::vector<double> speeds;
        for (size_t turn = 0; turn < play.turns.size(); ++turn) {
            const TrialFigures& figures = round.streams[turn].figures;
            if (figures.ttftMs && (takesAll || play.turns[turn].isSteady))
                waitsMs.push_back(*figures.ttftMs);
            if (figures.decodeTps && (takesAll || play.turns[turn].isSteady))
                speeds.push_back(*figures.decodeTps);
        }
        allWaitsMs.insert(allWaitsMs.end(), waitsMs.begin(), waitsMs.end());
        add(Metric::Ttft, median(waitsMs));
        add(Metric::Decode, median(speeds));
        if (round.playMs && play.shape == shape) {
            add(Metric::PlayTime, round.playMs);
            add(Metric::Effective, static_cast<double>(play.askedTokens) * 1000 / cell.key.concurrency / *round.playMs);
        }
    }
    for (const Metric metric : {Metric::Ttft, Metric::Decode, Metric::PlayTime, Metric::Effective})
        cell.*metricInfo(metric).estimate = estimate(samples[metric].first, samples[metric].second);
    cell.ttftP95Ms = quantile(allWaitsMs, 0.95);
    cell.ttftMaxMs = quantile(allWaitsMs, 1);
    // The audit's turns are unlike each other on purpose, so their median would describe none.
    if (cell.key.mode == Mode::CacheAudit) {
        cell.ttftMs = cell.decodeTps = cell.totalMs = cell.effectiveTps = std::nullopt;
        cell.ttftP95Ms = cell.ttftMaxMs = cell.serverDecodeTps = std::nullopt;
    }
}

} // namespace

void poolCell(CellResult& cell)
{
    if (cell.skip)
        cell.findings << *cell.skip;
    if (!cell.rounds.empty())
        cell.visit = cell.rounds.back().streams.front().visit;
    if (const auto bytes = cell.visit ? cell.visit->server.weightsBytes : std::nullopt)
        cell.weightsGb = static_cast<double>(*bytes) / 1e9;
    if (cell.rounds.empty())
        return;
    dropRoundsUnderOtherLimits(cell);
    Rounds accepted;
    for (const RoundResult& round : cell.rounds) {
        for (const TrialResult& stream : round.streams)
            mergeFindings(cell.findings, stream.findings);
        if (round.status == Status::Accepted)
            accepted.push_back(&round);
    }
    std::vector<int> launches;
    launches.reserve(accepted.size());
    for (const RoundResult* round : accepted)
        launches.push_back(round->first().launch());
    cell.launches = static_cast<int>(std::set(launches.begin(), launches.end()).size());
    cell.roundsAccepted = static_cast<int>(accepted.size());
    cell.roundsDropped = static_cast<int>(cell.rounds.size() - accepted.size());
    poolSamples(cell, accepted, launches);
    poolStreams(cell, accepted);
    if (plays(cell.key.mode))
        return poolPlays(cell, accepted, launches);
    poolWaits(cell, accepted);
    if (const auto disagreement = disagreementIn(cell))
        cell.findings << *disagreement;
}

} // namespace twinbench
