#include "models/analysis/stream_shape.h"

#include "models/common/text.h"

namespace twinbench {
namespace {

constexpr qint64 oneReadUs = 1000;
/// A shape is a finding once it can move a figure by this share.
constexpr double notableShare = 0.04;
/// A shorter delay is the ordinary jitter of a machine.
constexpr double shortestDelayUs = 4000;

bool speculates(const LoggedTrial& logged)
{
    return logged.record->usage.draftTokens > 0 || logged.visit->server.speculative;
}

/// Whether the first token would be notably late if it had waited for that many more.
bool delaysFirstToken(const StreamTiming& timing, double tokensWaitedFor)
{
    const double delayUs = tokensWaitedFor * timing.usualGapUs;
    return delayUs >= shortestDelayUs && delayUs > notableShare * static_cast<double>(timing.firstUs);
}

/// A buffer passes the server's events on as they were. Only the server itself puts a reply into a single one.
std::optional<Finding> oneBlock(const StreamTiming& timing)
{
    if (timing.eventCount > 2 || timing.firstArrivalEvents > 1 || timing.firstTokens < fewestTokensForRate ||
        timing.tokens - timing.firstTokens >= fewestTokensForRate)
        return std::nullopt;
    return Finding{FindingCode::OneBlock,
                   text("The first event held %1 of the reply's %2 tokens.", timing.firstTokens, timing.tokens)};
}

std::optional<Finding> earlyEvent(const TrialRecord& trial, const StreamTiming& timing)
{
    constexpr double shortestWaitMs = 50;
    const double ttftMs = toMs(timing.firstUs);
    const double waitMs = toMs(timing.earlyGapUs);
    if (waitMs < shortestWaitMs)
        return std::nullopt;
    // Where the server times its prefill, that decides. Otherwise a long gap after the first events does, but only
    // for a single stream: among several, the gap may be another stream's prefill.
    // A prefill takes at least as long as a token, so a first event that came much sooner needs less of a gap.
    const double tellingGaps = static_cast<double>(timing.earlyGapStartUs) < timing.usualGapUs / 2 ? 2 : 5;
    const bool early = trial.usage.prefillMs
                           ? *trial.usage.prefillMs > ttftMs + waitMs / 2
                           : trial.cell.concurrency == 1 && timing.earlyGapUs > 3 * timing.earlyGapStartUs &&
                                 static_cast<double>(timing.earlyGapUs) > tellingGaps * timing.usualGapUs;
    if (!early)
        return std::nullopt;
    return Finding{FindingCode::EarlyEvent,
                   text("Text arrived after %1, and then nothing for %2.", durationText(ttftMs), durationText(waitMs))};
}

/// Whether a buffer on the way held the stream back. The first token's time is lost whether it held all of the stream
/// or only its start.
std::optional<Finding> heldBack(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    const StreamTiming& timing = logged.timing;
    const qint64 spanUs = timing.lastUs - timing.firstUs;
    const int arrived = std::max(timing.eventCount, timing.tokens);
    if (arrived >= fewestTokensForRate && spanUs <= oneReadUs)
        return Finding{FindingCode::BufferedStream, text("All %1 tokens arrived within a millisecond.", arrived)};
    // A server that speculates sends each run of accepted tokens at once, which is no sign of a buffer.
    if (timing.eventCount < fewestTokensForRate || speculates(logged))
        return std::nullopt;
    const std::vector<qint64>& gaps = trial.events.gapsUs;
    int burst = 1;
    for (qint64 sinceFirstUs = gaps[1]; sinceFirstUs <= oneReadUs && ++burst < timing.eventCount;)
        sinceFirstUs += gaps[burst];
    if (burst >= fewestTokensForRate && spanUs * (burst - 1) / (timing.eventCount - 1) > 4 * oneReadUs)
        return Finding{
            FindingCode::BufferedStream,
            text("The first %1 of the reply's %2 pieces arrived within a millisecond.", burst, timing.eventCount)};
    if (trial.usage.decodeMs > 3 * toMs(spanUs) + 100) {
        return Finding{FindingCode::BufferedStream,
                       text("The tokens arrived within %1, though the server took %2 to decode them.",
                            durationText(toMs(spanUs)), durationText(trial.usage.decodeMs))};
    }
    return std::nullopt;
}

/// A buffer too small to hold eight events still makes the first token wait until it is full.
std::optional<Finding> bursts(const LoggedTrial& logged)
{
    const StreamTiming& timing = logged.timing;
    if (timing.eventCount < fewestTokensForRate || speculates(logged))
        return std::nullopt;
    // How long the first of them really waited is unknown, however long the prefill was, unless the server timed it.
    const Usage& usage = logged.record->usage;
    const bool cameOnTime =
        usage.prefillMs && toMs(timing.firstUs) <= (*usage.prefillMs + usage.loadMs.value_or(0)) * (1 + notableShare);
    if (!cameOnTime && (timing.firstArrivalEvents - 1) * timing.usualGapUs >= shortestDelayUs) {
        return Finding{FindingCode::Bursts,
                       text("The first %1 pieces arrived together, so the first may be %2 late.",
                            timing.firstArrivalEvents,
                            durationText((timing.firstArrivalEvents - 1) * timing.usualGapUs / 1000))};
    }
    const double perArrival = static_cast<double>(timing.eventCount) / timing.arrivals;
    const bool blursRate = perArrival * timing.usualGapUs >= shortestDelayUs && timing.arrivals * notableShare < 1;
    if (perArrival < 1.25 || (!delaysFirstToken(timing, perArrival) && !blursRate))
        return std::nullopt;
    return Finding{FindingCode::Bursts,
                   text("%1 pieces arrived in %2.", timing.eventCount, counted(timing.arrivals, "burst"))};
}

std::optional<Finding> groupedTokens(const LoggedTrial& logged)
{
    const StreamTiming& timing = logged.timing;
    // One token without an event of its own is common: an end-of-text token, or half a character.
    const int groupedAtFirst = timing.firstTokens - timing.firstArrivalEvents;
    if (timing.tokens <= timing.eventCount + 1 && !delaysFirstToken(timing, groupedAtFirst))
        return std::nullopt;
    const bool isOmlxBurst = logged.visit->server.dialect == "omlx" && groupedAtFirst > 0;
    return Finding{FindingCode::MultiTokenEvents,
                   text("%1 tokens arrived in %2; the first held %3%4.%5", timing.tokens,
                        counted(timing.eventCount, "piece"), timing.firstTokens,
                        logged.record->events.tokens.empty() ? ", going by its share of the text" : "",
                        isOmlxBurst ? " That delays the first token: set oMLX's burst_decode_mode to off." : "")};
}

} // namespace

Findings shapeFindings(const LoggedTrial& trial)
{
    if (const auto block = oneBlock(trial.timing))
        return {*block};
    Findings findings;
    if (const auto buffered = heldBack(trial))
        findings << *buffered;
    else if (const auto early = earlyEvent(*trial.record, trial.timing))
        findings << *early;
    else if (const auto burst = bursts(trial))
        findings << *burst;
    if (const auto grouped = groupedTokens(trial))
        findings << *grouped;
    return findings;
}

std::optional<Finding> pauseFinding(const LoggedTrial& trial, qint64 othersReadyUs)
{
    // Checking a long draft takes many times as long as one token, and may yield only one.
    constexpr qint64 longestDraftUs = 1'000'000;
    const StreamTiming& timing = trial.timing;
    // An event that holds several tokens takes that much longer.
    const double groupedUs = std::max(0, timing.tokens - timing.eventCount) * timing.usualGapUs;
    const double lostUs = static_cast<double>(timing.pausedUs) - groupedUs;
    const auto spanUs = static_cast<double>(timing.lastUs - timing.firstUs);
    if (lostUs <= notableShare * spanUs || timing.longestPauseStartUs < othersReadyUs ||
        (speculates(trial) && timing.longestPauseUs < longestDraftUs))
        return std::nullopt;
    return Finding{FindingCode::LongGap,
                   text("Nothing arrived for %1, where the usual gap was %2. Pauses took %3% of the decoding time.",
                        durationText(toMs(timing.longestPauseUs)), durationText(timing.usualGapUs / 1000),
                        qRound(100 * static_cast<double>(timing.pausedUs) / spanUs)),
                   spanUs / (spanUs - lostUs)};
}

} // namespace twinbench
