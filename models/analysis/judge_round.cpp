#include "models/analysis/judge_round.h"

#include "models/analysis/stream_shape.h"
#include "models/common/text.h"

#include <algorithm>
#include <limits>

namespace twinbench {
namespace {

bool someStreamQueued(const RoundResult& round)
{
    qint64 latestStartUs = 0;
    qint64 earliestEndUs = std::numeric_limits<qint64>::max();
    for (const TrialResult& stream : round.streams) {
        // A reply of a few tokens ends before others begin even on a server that runs them all at once.
        if (!stream.figures.decodeTps)
            return false;
        latestStartUs = std::max(latestStartUs, stream.record->offsetUs + stream.timing.firstUs);
        earliestEndUs = std::min(earliestEndUs, stream.record->offsetUs + stream.timing.lastUs);
    }
    return latestStartUs > earliestEndUs;
}

void measureLoad(RoundResult& round)
{
    qint64 firstUs = std::numeric_limits<qint64>::max();
    qint64 lastUs = 0;
    qint64 decodingUs = 0;
    qint64 tokens = 0;
    for (const TrialResult& stream : round.streams) {
        if (!stream.figures.decodeTps)
            return;
        const StreamTiming& timing = stream.timing;
        firstUs = std::min(firstUs, stream.record->offsetUs + timing.firstUs);
        lastUs = std::max(lastUs, stream.record->offsetUs + timing.lastUs);
        decodingUs += timing.lastUs - timing.firstUs;
        tokens += timing.tokens - timing.firstTokens;
    }
    const auto spanUs = static_cast<double>(lastUs - firstUs);
    round.aggregateTps = static_cast<double>(tokens) * 1e6 / spanUs;
    round.overlap = static_cast<double>(decodingUs) / spanUs;
}

void markPauses(RoundResult& round)
{
    qint64 allReadyUs = 0;
    for (const TrialResult& stream : round.streams)
        allReadyUs = std::max(allReadyUs, stream.record->offsetUs + stream.timing.firstUs);
    for (TrialResult& stream : round.streams) {
        const auto pause = pauseFinding(stream, allReadyUs - stream.record->offsetUs);
        if (pause && stream.figures.decodeTps)
            stream.findings << *pause;
    }
}

} // namespace

std::optional<QString> otherTraffic(const RoundResult& round)
{
    const ServerTraffic& traffic = round.streams.back().record->traffic;
    const auto streams = static_cast<int>(round.streams.size());
    qint64 prompt = 0;
    qint64 output = 0;
    for (const TrialResult& stream : round.streams) {
        prompt += stream.figures.promptTokens.value_or(stream.record->sentTokens);
        output += stream.figures.outputTokens.value_or(stream.record->askedTokens);
    }
    if (traffic.outputTokens > output)
        return text("The server generated %1 tokens meanwhile; %2 were ours.", *traffic.outputTokens, output);
    if (traffic.promptTokens > prompt)
        return text("The server processed %1 prompt tokens meanwhile; at most %2 were ours.", *traffic.promptTokens,
                    prompt);
    if (traffic.requests > streams)
        return text("The server took %1 requests meanwhile; we sent %2.", *traffic.requests, streams);
    if (traffic.changedSlots > streams)
        return text("%1 slots took a new task meanwhile; we used %2.", *traffic.changedSlots, streams);
    if (traffic.busyBefore > 0)
        return text("The server was still busy with %1 when the trial began.", counted(*traffic.busyBefore, "request"));
    if (traffic.busyAfter > 0)
        return text("The server was busy with %1 when the trial ended.", counted(*traffic.busyAfter, "other request"));
    return std::nullopt;
}

bool showsTraffic(const RoundResult& round)
{
    const ServerTraffic& traffic = round.streams.back().record->traffic;
    // If our own streams use every slot, the slots cannot show another client's request.
    const bool spareSlot = round.streams.front().visit->server.slotCount > std::ssize(round.streams);
    return traffic.outputTokens || traffic.requests || (traffic.changedSlots && spareSlot);
}

void markRound(RoundResult& round, const Finding& finding)
{
    const Status effect = infoOf(finding.code).effect;
    round.status = std::max(round.status, effect);
    for (TrialResult& stream : round.streams) {
        mergeFindings(stream.findings, {finding});
        stream.status = std::max(stream.status, effect);
    }
}

void judgeRound(RoundResult& round)
{
    for (TrialResult& stream : round.streams) {
        round.status = std::max(round.status, stream.status);
        stream.trafficChecked = showsTraffic(round);
    }
    const int planned = round.first().cell.concurrency;
    const bool whole = std::ssize(round.streams) >= planned;
    // After a failure the server may still be at work on our own request.
    if (const auto traffic = otherTraffic(round); traffic && whole && round.status != Status::Failed)
        markRound(round, {FindingCode::Contended, *traffic});
    if (!whole || round.status != Status::Accepted) {
        round.status = std::max(round.status, Status::Excluded);
        for (TrialResult& stream : round.streams) {
            if (stream.status == Status::Accepted) {
                stream.findings << Finding{
                    FindingCode::RoundIncomplete,
                    text("Not all of the %1 streams that started together were accepted.", planned)};
                stream.status = Status::Excluded;
            }
        }
        return;
    }
    markPauses(round);
    measureLoad(round);
    round.queued = someStreamQueued(round);
    if (planned > 1 && round.overlap && *round.overlap <= 1.01)
        markRound(round, {FindingCode::RanInTurn,
                          text("On average, only %2 of the %1 streams decoded at a time.", planned, *round.overlap)});
    else if (const auto slotCount = round.streams.front().visit->server.slotCount; slotCount && planned > *slotCount)
        markRound(round, {FindingCode::RanInTurn,
                          text("The %1 streams took turns on %2.", planned, counted(*slotCount, "slot"))});
}

} // namespace twinbench
