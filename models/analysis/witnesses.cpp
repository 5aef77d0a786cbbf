#include "models/analysis/witnesses.h"

#include "models/common/text.h"

#include <numeric>

namespace twinbench {
namespace {

/// At least one token for each event, or the server's running count where it sends one.
int tokensSeenIn(const TokenEvents& events)
{
    return events.tokens.empty() ? static_cast<int>(events.gapsUs.size())
                                 : std::accumulate(events.tokens.begin(), events.tokens.end(), 0);
}

std::optional<TokenCount> withHiddenReasoning(const TrialRecord& trial, int count, int seen)
{
    const int reasoning = trial.usage.reasoningTokens.value_or(0);
    if (reasoning < 2 || trial.streamedReasoning)
        return std::nullopt;
    // Reasoning that is sent as ordinary text leaves no tokens unaccounted for.
    const bool isInCount = count - seen >= reasoning - 1;
    const bool isBesideCount = count + reasoning == trial.askedTokens && seen <= count + 1;
    if (!isInCount && !isBesideCount)
        return std::nullopt;
    const int generated = isBesideCount ? count + reasoning : count;
    return TokenCount{std::max(seen, generated - reasoning), generated,
                      Finding{FindingCode::HiddenReasoning,
                              text("The server counts %1 of the %2 tokens as reasoning, and sent none of those.",
                                   reasoning, generated)}};
}

/// The stream has more pieces than the server counts tokens. A third witness decides.
TokenCount withTooManyPieces(const TrialRecord& trial, int count, int seen)
{
    const QString dispute = text("The server counts %1, but the stream held %2.", counted(count, "token"), seen);
    const auto finding = [&](const QString& verdict) { return Finding{FindingCode::CountMismatch, dispute + verdict}; };
    if (count + trial.usage.reasoningTokens.value_or(0) == seen)
        return {seen, seen, finding(" Its count leaves the reasoning out, so the stream's is used.")};
    if (seen == trial.askedTokens)
        return {seen, seen, finding(" The stream's count is what was asked for, and is used.")};
    // A server may send the rest of its text in a piece of its own.
    constexpr int fewestToIgnoreOne = 30;
    if (seen == count + 1 && (count >= fewestToIgnoreOne || count < fewestTokensForRate))
        return {count, count};
    // A limit and a count that both leave reasoning out agree with each other, and prove nothing.
    if (count == trial.askedTokens && !trial.streamedReasoning && trial.events.tokens.empty())
        return {count, count, finding(" The server's count is what was asked for, and is used.")};
    return {std::nullopt, count, finding(" Nothing shows which is right.")};
}

/// The server says that the reply reached its limit, and counts less than that. A full context window does this too.
TokenCount withTooFewForTheLimit(const TrialRecord& trial, int count, int seen)
{
    const bool isBorneOut = seen == count || count + 1 == trial.askedTokens;
    return {isBorneOut ? std::optional(count) : std::nullopt, count,
            Finding{FindingCode::CountMismatch,
                    text("The server says that the reply reached its limit of %1, but counts %2, in %3.",
                         counted(trial.askedTokens, "token"), count, counted(seen, "piece"))}};
}

/// Whether one time is longer than another by both that share and that many milliseconds.
bool exceeds(double longerMs, double shorterMs, double share, double leastMs)
{
    return longerMs > shorterMs * (1 + share) && longerMs > shorterMs + leastMs;
}

/// Sampling and sending lie outside most servers' timers, so the clock may well show more time than they do.
bool isOverhead(double clockMs, double timerMs)
{
    return exceeds(clockMs, timerMs, 0.25, 50);
}

/// No reply can arrive sooner than it was made.
bool isImpossible(double clockMs, double timerMs)
{
    return exceeds(timerMs, clockMs, 0.05, 20);
}

std::optional<Finding> decodeTimerFinding(const LoggedTrial& logged)
{
    const Usage& usage = logged.record->usage;
    const StreamTiming& timing = logged.timing;
    const int decoded = timing.tokens - timing.firstTokens;
    const int steps = usage.decodeSteps.value_or(timing.tokens - 1);
    if (usage.decodeMs.value_or(0) <= 0 || decoded < fewestTokensForRate - 1 || steps < 1)
        return std::nullopt;
    const double clockMs = toMs(timing.lastUs - timing.firstUs);
    const double timerMs = *usage.decodeMs * decoded / steps;
    // Some timers take in the first token, or the end-of-text token after the last.
    const double slackMs = 2 * timerMs / decoded;
    if (!isOverhead(clockMs, timerMs) && !isImpossible(clockMs + slackMs, timerMs))
        return std::nullopt;
    return Finding{FindingCode::TimerMismatch, text("Tokens arrived at %1 tok/s, while the server's timer says %2.",
                                                    decoded * 1000 / clockMs, decoded * 1000 / timerMs)};
}

} // namespace

TokenCount checkTokenCount(const TrialRecord& trial)
{
    if (!trial.usage.outputTokens)
        return {};
    const int count = *trial.usage.outputTokens;
    const int seen = tokensSeenIn(trial.events);
    if (const auto hidden = withHiddenReasoning(trial, count, seen))
        return *hidden;
    if (seen > count)
        return withTooManyPieces(trial, count, seen);
    // Beyond twice the length, the server has ignored it, and the trial is `short-output`.
    if (seen == trial.askedTokens && count > seen + 1 && count <= 2 * seen) {
        return {seen, seen,
                Finding{FindingCode::CountMismatch,
                        text("The server counts %1 tokens, but %2 were asked for and arrived, so that is used.", count,
                             seen)}};
    }
    if (trial.finishReason == "length" && count < trial.askedTokens)
        return withTooFewForTheLimit(trial, count, seen);
    // A closing end-of-text token is counted, but brings no event.
    return {trial.finishReason == "stop" && count == seen + 1 ? seen : count, count};
}

Findings checkTimers(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    // Among several streams, each server's timers mean something else.
    if (trial.cell.concurrency > 1)
        return {};
    Findings findings;
    const double ttftMs = toMs(logged.timing.firstUs);
    const std::optional<double> prefillMs = startsCold(trial.cell.mode) ? std::nullopt : trial.usage.prefillMs;
    if (prefillMs && isOverhead(ttftMs, *prefillMs)) {
        findings << Finding{FindingCode::ServerOverhead,
                            text("The first token took %1, of which the server spent %2 reading the prompt.",
                                 durationText(ttftMs), durationText(prefillMs))};
    }
    if (const auto decode = decodeTimerFinding(logged)) {
        findings << *decode;
    } else if (prefillMs && isImpossible(ttftMs + logged.timing.usualGapUs / 1000, *prefillMs)) {
        findings << Finding{FindingCode::TimerMismatch,
                            text("The first token took %1, while the server's timer says %2 for the prompt alone.",
                                 durationText(ttftMs), durationText(prefillMs))};
    }
    return findings;
}

std::optional<bool> tookAsLongAsNew(const LoggedTrial& replay, int cachedTokens, const PrefillTimes& times)
{
    constexpr double shortestTellingMs = 50;
    const TrialRecord& trial = *replay.record;
    const double newMs = toMs(times.whenNewUs - times.fixedUs);
    const int readTokens = trial.usage.promptTokens.value_or(trial.sentTokens) - cachedTokens;
    const double readShare = static_cast<double>(readTokens) / std::max(1, trial.cell.context);
    // Tokens cost more at depth, so a long new turn can honestly take longer than the prompt before it did. Several
    // streams also wait for each other.
    if (newMs < shortestTellingMs || readShare > 0.3 || trial.cell.concurrency > 1 || replay.timing.eventCount == 0)
        return std::nullopt;
    const double clockMs = toMs(replay.timing.firstUs - times.fixedUs);
    return std::min(clockMs, trial.usage.prefillMs.value_or(clockMs)) > newMs * (0.7 + readShare);
}

} // namespace twinbench
