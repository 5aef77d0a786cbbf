#include "models/schedule/obstacles.h"

#include "models/analysis/failure.h"
#include "models/common/text.h"
#include "models/plan/fit.h"
#include "models/plan/plays.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"
#include "models/predict/predictor.h"
#include "models/schedule/forecast.h"
#include "models/tuning/real_prompts.h"

#include <algorithm>

namespace twinbench {
namespace {

/// Once its GPU has run out of memory, llama-server answers every request with "Compute error", however small it is.
bool onlyEchoesEarlierError(const RowResult& row, const RoundResult& failed)
{
    const TrialResult& own = failed.streams.front();
    const auto cameBefore = [&](const RoundResult& round) {
        const TrialResult& other = round.streams.front();
        return other.visit == own.visit && other.number < own.number && round.hasFinding(FindingCode::OutOfMemory);
    };
    const auto hasEarlier = [&](const CellResult& cell) { return std::ranges::any_of(cell.rounds, cameBefore); };
    const bool isBareError = suggestsOutOfMemory(own.record->error) && !saysOutOfMemory(own.record->error);
    return (isBareError || own.record->role == Role::FirstRequest) &&
           (std::ranges::any_of(row.preparation, cameBefore) || std::ranges::any_of(row.cells, hasEarlier));
}

/// A round that was no larger than the cell, and ran out of memory while the GPU had no less than it has now. Null if
/// there is none.
const RoundResult* smallerRoundOutOfMemory(const RowResult& row, const CellKey& cell)
{
    const auto ranOut = [&](const RoundResult& round) {
        return round.status == Status::Failed && round.first().cell.context <= cell.context &&
               round.first().cell.concurrency <= cell.concurrency && round.hasFinding(FindingCode::OutOfMemory) &&
               !hasMoreGpuMemory(row.visit->run.machine, round.streams.front().visit->run.machine) &&
               !onlyEchoesEarlierError(row, round);
    };
    const auto firstIn = [&](const std::vector<RoundResult>& rounds) {
        const auto round = std::find_if(rounds.begin(), rounds.end(), ranOut);
        return round == rounds.end() ? nullptr : &*round;
    };
    const RoundResult* found = firstIn(row.preparation);
    for (auto other = row.cells.begin(); other != row.cells.end() && !found; ++other)
        found = other->roundsDropped > 0 ? firstIn(other->rounds) : nullptr;
    return found;
}

/// Why a prompt at least as long as this failed cell's would fail too, going by the server's present visit.
std::optional<Finding> lastingFailureOf(const CellResult& failed, const Visit* visit)
{
    if (failed.roundsAccepted > 0 || failed.rounds.empty() || failed.rounds.back().streams.front().visit.get() != visit)
        return std::nullopt;
    const auto happenedTwice = [&](FindingCode code) {
        return failed.rounds.size() > 1 && failed.rounds[failed.rounds.size() - 2].hasFinding(code);
    };
    const QString tier = tierText(failed.key.context);
    for (const Finding& finding : failed.rounds.back().findings()) {
        if (finding.code == FindingCode::OverContext)
            return Finding{FindingCode::TooBig, text("The server refused %1 for its length. %2", tier, finding.detail)};
        if ((finding.code == FindingCode::EmptyReply || finding.code == FindingCode::OtherModel) &&
            happenedTwice(finding.code))
            return Finding{finding.code, text("It failed twice at %1. %2", tier, finding.detail)};
    }
    return std::nullopt;
}

std::optional<Finding> failureOfNoLargerCell(const RowResult& row, const CellKey& cell)
{
    for (const CellResult& other : row.cells) {
        if (other.roundsDropped == 0 || tokensHeld(other.key, 0) > tokensHeld(cell, 0) ||
            other.key.concurrency > cell.concurrency)
            continue;
        // A cell that was refused has failed, and is not merely predicted to.
        const auto failure = lastingFailureOf(other, row.visit.get());
        if (failure && (failure->code != FindingCode::TooBig || other.key != cell))
            return failure;
    }
    return std::nullopt;
}

} // namespace

QString whereInTheSweep(const RoundResult& round)
{
    const TrialRecord& sent = round.first();
    if (sent.role == Role::FirstRequest)
        return "at its first request";
    return sent.role == Role::WarmUp ? text("during a warm-up of %1", counted(sent.cell.context, "token"))
                                     : "at " + tierText(sent.cell.context);
}

std::optional<int> promptTokensOn(const Session& session, const OpenRow& row, const CellKey& cell)
{
    return promptTokensFor(cell.context, cell.mode, session.plan().outputTokens,
                           session.result(row.key).visit->server.contextLimit, row.prompts.headroom(cell.context));
}

std::optional<Finding> obstacleTo(const Session& session, const OpenRow& row, const CellKey& cell)
{
    const ModeInfo& mode = modeInfo(cell.mode);
    if (mode.startsCold && !row.noColdStart.isEmpty())
        return Finding{FindingCode::NoColdStart, row.noColdStart};
    auto forecast = forecastObstacle(session, cell);
    const auto tokens = promptTokensOn(session, row, cell);
    if (!tokens) {
        // A server is launched with a smaller limit where memory would not hold more. Then memory is the cause.
        if (forecast && forecast->code == FindingCode::TooBig)
            return forecast;
        return Finding{FindingCode::TooBig, text("%1 prompt and %2 output tokens do not fit the context window of %3.",
                                                 cell.context + mode.addedTokens, session.plan().outputTokens,
                                                 *session.result(row.key).visit->server.contextLimit)};
    }
    if (mode.plays && *tokens < cell.context) {
        return Finding{FindingCode::TooBig,
                       text("The conversation starts at %1 tokens, which leaves its replies no room "
                            "in the context window of %2.",
                            cell.context, *session.result(row.key).visit->server.contextLimit)};
    }
    if (session.plan().tune && !mode.plays &&
        !row.prompts.canMake(row.prompts.unitsFor(*tokens) + spareCharactersOfOwnText)) {
        return Finding{FindingCode::TextTooShort,
                       text("A search needs %1 characters more than one prompt, so that its prompts can differ.",
                            spareCharactersOfOwnText)};
    }
    if (const PromptMaker& prompts = row.prompts; !prompts.canMake(prompts.unitsFor(*tokens), mode.addedTokens)) {
        return Finding{FindingCode::TooBig,
                       text("The prompt file holds only about %1 tokens.",
                            qRound(static_cast<double>(prompts.ownText.size()) * prompts.calibration.tokensPerUnit()))};
    }
    if (mode.repeatsPrompt && row.replayNotCached)
        return Finding{FindingCode::ReplayNotCached, *row.replayNotCached};
    if (!forecast && row.deathsAtTier.value(cell.context) >= 2)
        return Finding{FindingCode::ServerError, "The server died twice at this tier."};
    return forecast;
}

std::optional<Finding> forecastObstacle(const Session& session, const CellKey& cell)
{
    const RowResult& row = session.result(cell.row);
    if (row.spec.runAnyway.contains(cell.context))
        return std::nullopt;
    if (const RoundResult* failed = smallerRoundOutOfMemory(row, cell)) {
        // A primer is part of its cell's trial, so that cell has failed, and is not merely predicted to.
        if (const TrialRecord& sent = failed->first(); sent.role == Role::Primer && sent.cell.context == cell.context)
            return Finding{FindingCode::OutOfMemory,
                           text("It ran out of memory while filling the cache. %1", sent.error)};
        // A first request has only a few tokens, so what did not fit is the model itself or its context window.
        if (const TrialRecord& sent = failed->first(); sent.role == Role::FirstRequest) {
            return Finding{FindingCode::OutOfMemory, text("It ran out of memory at its first request. A launched "
                                                          "server's window is sized for the row's largest tier. %1",
                                                          sent.error)};
        }
        const Visit& visit = *failed->streams.front().visit;
        const QString advice = visit.server.roundTripMs ? QString() : gpuLimitAdvice(visit.run.machine);
        return Finding{FindingCode::TooBig,
                       text("The server ran out of memory %1. %2", whereInTheSweep(*failed), advice).trimmed()};
    }
    // A cell that already has a trial gets the rest, whatever is predicted, so that it has an interval.
    if (const CellResult* own = row.cell(cell); own && own->roundsAccepted > 0)
        return std::nullopt;
    if (auto failure = failureOfNoLargerCell(row, cell))
        return failure;
    const MemoryBudget budget =
        row.visit ? budgetOf(row.visit->server, row.visit->run.machine, environmentOf(session.plan(), row.spec))
                  : MemoryBudget();
    const int tokens =
        plays(cell.mode) ? longestTurnOf(session.plan(), cell) : tokensHeld(cell, session.plan().outputTokens);
    if (auto excess = budget.excess(tokens, cell.concurrency))
        return excess;
    const auto limitS = session.plan().maxTtftS;
    if (!limitS)
        return std::nullopt;
    // The row's own warm-ups are a better guide than a fit that rests on its other quants.
    const Prediction fitted = Predictor(session).at(row, cell.context);
    const auto ttftMs =
        fitted.ttftMs && !fitted.fromOtherQuants ? fitted.ttftMs->median : expectedTtftMs(row, cell.context);
    if (ttftMs > *limitS * 1000) {
        return Finding{FindingCode::TooSlow, text("A TTFT of about %1 is predicted; the plan allows %2.",
                                                  durationText(ttftMs), durationText(*limitS * 1000))};
    }
    return std::nullopt;
}

} // namespace twinbench
