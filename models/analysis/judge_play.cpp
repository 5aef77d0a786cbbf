#include "models/analysis/judge_play.h"

#include "models/analysis/judge_round.h"
#include "models/analysis/turn_cache.h"
#include "models/common/random.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

int agentsOf(const RoundResult& round)
{
    return round.first().cell.concurrency;
}

bool gotAnswer(const TrialResult& turn)
{
    return turn.status != Status::Failed;
}

int tokensWrittenIn(const TrialResult& turn)
{
    return turn.figures.outputTokens.value_or(turn.timing.tokens);
}

/// A turn's findings were made for a trial, which is retried if anything is amiss. In a play of hundreds of turns,
/// something always is.
void restateFindings(RoundResult& round)
{
    // What one turn in four shows is the server's habit. A rarer one is jitter, or the doing of the other agents.
    constexpr std::array matterAsHabits{FindingCode::BufferedStream, FindingCode::EarlyEvent,
                                        FindingCode::Bursts,         FindingCode::ServerOverhead,
                                        FindingCode::TimerMismatch,  FindingCode::MultiTokenEvents};
    std::map<FindingCode, size_t> counts;
    for (const TrialResult& turn : round.streams) {
        for (const Finding& finding : turn.findings)
            ++counts[finding.code];
    }
    for (TrialResult& turn : round.streams) {
        const bool isFirst = turn.record->turn->number == 1;
        turn.findings.removeIf([&](const Finding& finding) {
            // A short reply is corrected for, and a model that was unloaded in a pause is a wait that an agent has.
            return finding.code == FindingCode::ShortOutput ||
                   (finding.code == FindingCode::ModelReloaded && !isFirst) ||
                   (std::ranges::count(matterAsHabits, finding.code) > 0 &&
                    4 * counts[finding.code] <= round.streams.size());
        });
        turn.status = statusOf(turn.findings);
    }
}

void takeTimes(RoundResult& round)
{
    for (TrialResult& trial : round.streams) {
        const TrialRecord& sent = *trial.record;
        TurnResult& turn = round.play->turns.emplace_back();
        turn.dueMs = toMs(sent.offsetUs - sent.turn->lateUs);
        turn.firstTokenMs = toMs(sent.offsetUs + trial.timing.firstUs);
        turn.endMs = toMs(sent.offsetUs + trial.timing.lastUs);
        TrialFigures& figures = trial.figures;
        // A wait that is partly a queue, or mostly a request's overhead, gives no rate.
        figures.prefillTps = figures.serverPrefillTps = std::nullopt;
        if (figures.ttftMs)
            figures.ttftMs = std::max(turn.waitMs(), 1e-3);
        if (gotAnswer(trial)) {
            figures.totalMs = std::max(turn.turnMs(), 1e-3);
            figures.effectiveTps = std::max(1, tokensWrittenIn(trial)) * 1000 / *figures.totalMs;
        }
    }
}

void findBases(RoundResult& round)
{
    std::map<std::pair<int, int>, size_t> byAgentAndNumber;
    for (size_t index = 0; index < round.streams.size(); ++index) {
        const TrialRecord& sent = *round.streams[index].record;
        if (const auto base = byAgentAndNumber.find({sent.stream, sent.turn->base.value_or(0)});
            base != byAgentAndNumber.end())
            round.play->turns[index].base = base->second;
        byAgentAndNumber[{sent.stream, sent.turn->number}] = index;
    }
}

void findSteadyTurns(RoundResult& round)
{
    std::vector<TurnResult>& turns = round.play->turns;
    double allBegunMs = 0;
    std::map<int, double> endsMs;
    for (size_t index = 0; index < turns.size(); ++index) {
        const TrialRecord& sent = *round.streams[index].record;
        if (sent.turn->number == 1)
            allBegunMs = std::max(allBegunMs, turns[index].firstTokenMs);
        endsMs[sent.stream] = turns[index].endMs;
    }
    const double firstDoneMs = std::ranges::min_element(endsMs, {}, [](const auto& end) { return end.second; })->second;
    for (size_t index = 0; index < turns.size(); ++index) {
        turns[index].isSteady = round.streams[index].record->turn->number > 1 && wasPlayed(round.streams[index]) &&
                                turns[index].dueMs >= allBegunMs && turns[index].dueMs <= firstDoneMs;
    }
}

void findLongestGaps(RoundResult& round)
{
    std::vector<TurnResult>& turns = round.play->turns;
    // The stretches in which some agent waited for a first token, merged. A turn's own ends before its gaps begin.
    std::vector<Interval> waits;
    for (const TurnResult& turn : turns)
        waits.push_back({turn.dueMs, turn.firstTokenMs});
    std::ranges::sort(waits, {}, &Interval::low);
    for (size_t index = 1; index < waits.size(); ++index)
        waits[index].high = std::max(waits[index].high, waits[index - 1].high);
    for (size_t index = 0; index < turns.size(); ++index) {
        const std::vector<qint64>& gapsUs = round.streams[index].record->events.gapsUs;
        std::optional<double>& longestMs = turns[index].longestGapMs;
        double fromMs = turns[index].firstTokenMs;
        for (size_t event = 1; event < gapsUs.size(); fromMs += toMs(gapsUs[event++])) {
            const double gapMs = toMs(gapsUs[event]);
            if (longestMs >= gapMs)
                continue;
            const auto later = std::ranges::lower_bound(waits, fromMs + gapMs, {}, &Interval::low);
            if (later != waits.begin() && std::prev(later)->high > fromMs)
                longestMs = gapMs;
        }
    }
}

/// Ollama drops the start of a prompt that is too long without a word, and so would seem to get faster.
void findSpoiledPrompts(RoundResult& round)
{
    for (size_t index = 0; index < round.streams.size(); ++index) {
        TrialResult& turn = round.streams[index];
        const TrialRecord& sent = *turn.record;
        const std::optional<size_t> baseIndex = round.play->turns[index].base;
        const TrialResult* base = baseIndex ? &round.streams[*baseIndex] : nullptr;
        const std::optional<int> tokens = turn.figures.promptTokens;
        // A template may leave out the very part of a trace's request that has changed.
        const bool isNew = sent.turn->hasOwnText ? sent.turn->number == 1 : !sent.turn->base;
        if (base && cacheExpectationOf(sent).cachedTokens >= base->record->sentTokens && tokens &&
            tokens < base->figures.promptTokens) {
            mergeFindings(turn.findings,
                          {{FindingCode::Truncated,
                            text("Turn %1 added to a prompt of %2 tokens, and the server counted only %3.",
                                 sent.turn->number, *base->figures.promptTokens, *tokens)}});
        } else if (isNew && tokens && turn.figures.cachedTokens > std::max(*tokens / 2, 128)) {
            turn.findings << Finding{FindingCode::CacheHit,
                                     text("%1 of %2 prompt tokens came from the cache, though the prompt was new.",
                                          *turn.figures.cachedTokens, *tokens)};
        }
        turn.status = statusOf(turn.findings);
    }
}

void addTotals(RoundResult& round)
{
    PlayResult& play = *round.play;
    const std::optional<double> usualTps = round.figure(&TrialFigures::decodeTps);
    double measuredMs = 0;
    double missingMs = 0;
    bool isWhole = true;
    for (size_t index = 0; index < play.turns.size(); ++index) {
        const TrialResult& turn = round.streams[index];
        const TrialRecord& sent = *turn.record;
        if (!wasPlayed(turn))
            continue;
        quint64 own = 0;
        for (const qint64 part : std::initializer_list<qint64>{sent.stream, sent.turn->number, sent.sentTokens,
                                                               sent.askedTokens, sent.turn->pauseMs})
            own = hashed(own, static_cast<quint64>(part));
        // A sum, since the agents' turns end in another order each time.
        play.shape += own;
        isWhole &= gotAnswer(turn);
        if (!gotAnswer(turn))
            continue;
        const int missing = std::max(0, sent.askedTokens - tokensWrittenIn(turn));
        const std::optional<double> tps = turn.figures.decodeTps ? turn.figures.decodeTps : usualTps;
        isWhole &= missing == 0 || tps;
        measuredMs += play.turns[index].turnMs();
        missingMs += tps ? missing * 1000 / *tps : 0;
        play.askedTokens += sent.askedTokens;
        play.writtenTokens += sent.askedTokens - missing;
    }
    if (measuredMs > 0 && isWhole) {
        play.measuredMs = measuredMs / agentsOf(round);
        round.playMs = (measuredMs + missingMs) / agentsOf(round);
    }
}

void addCacheTotals(RoundResult& round)
{
    double reusable = 0;
    double counted = 0;
    double cached = 0;
    double judged = 0;
    double lostMs = 0;
    qsizetype timed = 0;
    for (size_t index = 0; index < round.streams.size(); ++index) {
        const TurnResult& turn = round.play->turns[index];
        const int tokens = gotAnswer(round.streams[index]) ? turn.reusableTokens : 0;
        reusable += tokens;
        counted += turn.cachedTokens ? tokens : 0;
        cached += turn.cachedTokens.value_or(0);
        judged += turn.lostMs ? tokens : 0;
        lostMs += turn.lostMs.value_or(0);
        timed += turn.isJudgedByTime;
    }
    // A few turns that cannot be judged take little from a sum.
    constexpr double enough = 0.8;
    if (counted > enough * reusable && timed == 0)
        round.reuse = cached / counted;
    if (judged > enough * reusable)
        round.lostMs = lostMs / agentsOf(round);
    if (reusable > 0 && counted <= enough * reusable) {
        markRound(round, {FindingCode::CacheUnproven,
                          timed > 0 ? "No cached tokens were counted, so what was lost is judged by time, against the "
                                      "row's own prefill speed."
                                    : "No cached tokens were counted, and the waits cannot show what was lost."});
    }
}

void markPlay(RoundResult& round)
{
    const PlayResult& play = *round.play;
    const TrialRecord& last = *round.streams.back().record;
    const auto played = std::ranges::count_if(round.streams, wasPlayed);
    const auto hasFailed = [](const TrialResult& turn) { return wasPlayed(turn) && !gotAnswer(turn); };
    const auto failures = std::ranges::count_if(round.streams, hasFailed);
    const bool isBroken = last.turn->end == PlayEnd::Broken || failures == played;
    for (const TrialResult& turn : round.streams)
        round.status = std::max(round.status, gotAnswer(turn) || isBroken ? turn.status : Status::Accepted);
    if (isBroken)
        return;
    if (failures > 0) {
        const TrialResult& first = *std::ranges::find_if(round.streams, hasFailed);
        markRound(round, {FindingCode::TurnsFailed, text("%1 of %2 failed. %3", failures, counted(played, "turn"),
                                                         oneLine(first.findings.last().detail))});
    }
    // The play counts, so the failure of a turn must not read as that of the cell.
    for (TrialResult& turn : round.streams)
        turn.findings.removeIf([](const Finding& finding) { return infoOf(finding.code).effect == Status::Failed; });
    if (last.turn->end == PlayEnd::Cut) {
        const std::optional<int> limit = round.streams.front().visit->server.contextLimit;
        markRound(round, {FindingCode::ConversationCut,
                          text("Only %1 of %2 fit %3.", played,
                               counted(qint64{last.turn->plannedTurns} * agentsOf(round), "turn"),
                               limit ? text("the context window of %1 tokens", *limit) : "the context window")});
    }
    constexpr double notablyShort = 0.98;
    if (static_cast<double>(play.writtenTokens) < notablyShort * static_cast<double>(play.askedTokens)) {
        const QString times = round.playMs ? text(" The play took %1, and would take %2 at the full length.",
                                                  durationText(play.measuredMs), durationText(round.playMs))
                                           : " They were too short for a decode speed, so there is no corrected time.";
        markRound(round, {FindingCode::ShortReplies,
                          text("The server wrote %1 of %2 tokens.%3", play.writtenTokens, play.askedTokens, times)});
    }
    if (const auto traffic = otherTraffic(round); traffic && failures == 0)
        markRound(round, {FindingCode::Contended, *traffic});
}

} // namespace

bool wasPlayed(const TrialResult& turn)
{
    return gotAnswer(turn) || turn.record->turn->end != PlayEnd::Cut || turn.record->cell.concurrency > 1;
}

void judgePlay(RoundResult& round, const std::vector<RoundResult>& preparation, double fixedMs)
{
    round.play = PlayResult{.isOver = round.streams.back().record->turn->end.has_value()};
    restateFindings(round);
    takeTimes(round);
    findBases(round);
    findSteadyTurns(round);
    if (agentsOf(round) > 1)
        findLongestGaps(round);
    findSpoiledPrompts(round);
    judgeTurnCaches(round, preparation, fixedMs);
    addTotals(round);
    addCacheTotals(round);
    const bool trafficChecked = showsTraffic(round);
    for (TrialResult& turn : round.streams)
        turn.trafficChecked = trafficChecked;
    if (round.play->isOver)
        markPlay(round);
}

} // namespace twinbench
