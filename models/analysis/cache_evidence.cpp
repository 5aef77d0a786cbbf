#include "models/analysis/cache_evidence.h"

#include "models/analysis/witnesses.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

int promptLength(const TrialRecord& trial)
{
    return trial.usage.promptTokens.value_or(trial.sentTokens);
}

/// Caches work in blocks, so a hit need not reach the end. Half is the line between a hit and a miss.
bool mostlyCached(const TrialRecord& trial, int cached)
{
    const int repeated = promptLength(trial) - cacheExpectationOf(trial).newTokens;
    return cached > 0 && cached >= repeated / 2;
}

} // namespace

bool CacheEvidence::add(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    ServerEvidence& server = m_servers[logged.visit.get()];
    const ServerEvidence before = server;
    if (logged.timing.eventCount > 0 && (trial.role == Role::FirstRequest || trial.role == Role::WarmUp))
        server.fixedUs = std::min(server.fixedUs.value_or(logged.timing.firstUs), logged.timing.firstUs);
    if (cacheExpectationOf(trial).isReplay()) {
        m_replayedSalts << trial.salt;
        server.counterRose |= mostlyCached(trial, trial.usage.cachedTokens.value_or(0));
        server.sawReplay |= logged.timing.eventCount > 0;
        const int cached = counted(logged).cachedTokens.value_or(0);
        if (const auto slow = mostlyCached(trial, cached) ? tookTooLong(logged, cached) : std::nullopt)
            server.clockDisagrees = (m_slowReplayLead[logged.visit.get()] += *slow ? 1 : -1) > 0;
        return server != before;
    }
    if (logged.timing.eventCount > 0)
        m_unseenUs[trial.salt] = logged.timing.firstUs;
    if (trial.role == Role::FirstRequest)
        server.firstRequestTokens = std::max(server.firstRequestTokens, trial.usage.promptTokens.value_or(0));
    else if (trial.role == Role::WarmUp || trial.role == Role::Calibration)
        server.sharedHeader = std::max(server.sharedHeader, counted(logged).cachedTokens.value_or(0));
    return server != before;
}

bool CacheEvidence::wasReplayedBeforeItWasNew(const LoggedTrial& trial) const
{
    return !cacheExpectationOf(*trial.record).isReplay() && m_replayedSalts.contains(trial.record->salt);
}

CacheVerdict CacheEvidence::judge(const LoggedTrial& trial) const
{
    // What a turn could reuse depends on the other turns of its play. See `judgeTurnCaches`.
    if (trial.record->turn)
        return counted(trial);
    return cacheExpectationOf(*trial.record).isReplay() ? judgeReplay(trial, counted(trial))
                                                        : judgeUnseen(trial, counted(trial));
}

qint64 CacheEvidence::fixedUs(const Visit* visit) const
{
    const auto server = m_servers.find(visit);
    return server == m_servers.end() ? 0 : server->second.fixedUs.value_or(0);
}

int CacheEvidence::allowance(const LoggedTrial& logged) const
{
    // Room for a beginning-of-text token, and for a first word that two shuffled prompts share by chance.
    constexpr int slack = 4;
    const TrialRecord& trial = *logged.record;
    // Among many streams, two random prompts often begin with the same id.
    if (trial.promptKind == PromptKind::TokenIds)
        return std::clamp(promptLength(trial) - trial.sentTokens, 0, slack) + 1;
    const ServerEvidence& server = m_servers.at(logged.visit.get());
    return std::min(server.sharedHeader, server.firstRequestTokens) + slack;
}

CacheVerdict CacheEvidence::counted(const LoggedTrial& logged) const
{
    const TrialRecord& trial = *logged.record;
    const auto cached = trial.usage.cachedTokens;
    if (m_servers.at(logged.visit.get()).counterRose && (cached || logged.visit->server.omitsZeroCached))
        return {CacheProof::Counter, cached.value_or(0)};
    if (trial.logCachedTokens)
        return {CacheProof::Log, trial.logCachedTokens};
    if (trial.logProcessedTokens && trial.usage.promptTokens)
        return {CacheProof::Log, std::max(0, *trial.usage.promptTokens - *trial.logProcessedTokens)};
    return {CacheProof::None, cached};
}

CacheVerdict CacheEvidence::judgeUnseen(const LoggedTrial& logged, CacheVerdict verdict) const
{
    const TrialRecord& trial = *logged.record;
    if (verdict.cachedTokens.value_or(0) > allowance(logged)) {
        if (verdict.proof == CacheProof::None)
            verdict.proof = CacheProof::Counter;
        verdict.finding = {FindingCode::CacheHit,
                           text("%1 of %2 prompt tokens came from the cache, though the prompt was new.",
                                *verdict.cachedTokens, promptLength(trial))};
    } else if (verdict.proof == CacheProof::None && trial.freshLoad && !logged.visit->server.cacheOutlivesLoad) {
        verdict.proof = CacheProof::FreshLoad;
    } else if (verdict.proof == CacheProof::None) {
        verdict.finding = {
            FindingCode::CacheUnproven,
            !verdict.cachedTokens ? "The server did not say how much of the prompt came from its cache."
            : m_servers.at(logged.visit.get()).sawReplay
                ? "The server counted no cached tokens, but it counted none for a repeated prompt either."
                : "The server counted no cached tokens, but no repeated prompt has shown that its counter works."};
    }
    return verdict;
}

CacheVerdict CacheEvidence::judgeReplay(const LoggedTrial& logged, CacheVerdict verdict) const
{
    const TrialRecord& trial = *logged.record;
    // What a step may read again, and what that would cost, depends on the steps before it. See `addStep`.
    if (trial.isStepOfPass() && verdict.proof != CacheProof::None)
        return heldAgainstClock(logged, verdict);
    if (verdict.proof != CacheProof::None) {
        if (!mostlyCached(trial, *verdict.cachedTokens)) {
            verdict.finding = {FindingCode::ReplayNotCached, text("Only %1 of %2 prompt tokens came from the cache.",
                                                                  *verdict.cachedTokens, promptLength(trial))};
            return verdict;
        }
        return heldAgainstClock(logged, verdict);
    }
    // With no count, a replay that took nearly as long as the new prompt was not cached. That shows only where the
    // prefill is long beside the fixed cost of a request.
    constexpr qint64 shortestTellingUs = 50'000;
    const qint64 unseenUs = m_unseenUs.value(trial.salt);
    const double newShare = static_cast<double>(cacheExpectationOf(trial).newTokens) / std::max(1, trial.cell.context);
    const bool canTell = unseenUs >= shortestTellingUs || (unseenUs > 0 && verdict.cachedTokens);
    if (canTell && static_cast<double>(logged.timing.firstUs) > static_cast<double>(unseenUs) * (0.7 + newShare)) {
        verdict.finding = {
            FindingCode::ReplayNotCached,
            text("The repeated prompt took %1 against %2 when it was new, and no cached tokens were counted.",
                 durationText(static_cast<double>(logged.timing.firstUs) / 1000),
                 durationText(static_cast<double>(unseenUs) / 1000))};
    } else {
        verdict.finding = {FindingCode::CacheUnproven,
                           "Nothing shows how much of the repeated prompt came from the cache."};
    }
    return verdict;
}

CacheVerdict CacheEvidence::heldAgainstClock(const LoggedTrial& logged, CacheVerdict verdict) const
{
    const std::optional<bool> slow = tookTooLong(logged, *verdict.cachedTokens);
    if (!slow.value_or(m_servers.at(logged.visit.get()).clockDisagrees))
        return verdict;
    const QString claim = text("The server says that %1 of %2 prompt tokens came from its cache", *verdict.cachedTokens,
                               promptLength(*logged.record));
    verdict.proof = CacheProof::None;
    verdict.finding = {FindingCode::CacheMismatch,
                       slow ? text("%1, yet the first token took %2, against %3 when the prompt was new.", claim,
                                   durationText(toMs(logged.timing.firstUs)),
                                   durationText(toMs(m_unseenUs.value(logged.record->salt))))
                            : claim + ", but its other repeated prompts took as long as new ones."};
    return verdict;
}

std::optional<bool> CacheEvidence::tookTooLong(const LoggedTrial& trial, int cachedTokens) const
{
    return tookAsLongAsNew(trial, cachedTokens, {m_unseenUs.value(trial.record->salt), fixedUs(trial.visit.get())});
}

} // namespace twinbench
