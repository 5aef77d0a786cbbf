#include "models/analysis/turn_cache.h"

#include "models/analysis/judge_round.h"
#include "models/analysis/pass_result.h"
#include "models/common/text.h"

#include <algorithm>
#include <numeric>

namespace twinbench {
namespace {

/// A cache with blocks up to this size loses too little by rounding to speak of.
constexpr int largestTrivialBlock = 64;
constexpr int largestCacheBlock = 4096;
/// A shorter delay may be the jitter of the machine.
constexpr double shortestTellingLossMs = 50;
/// A smaller batch may take another kernel. On a CPU, llama.cpp needs longer for 17 tokens on top of 256 than for all
/// 256.
constexpr int smallestUsualBatch = 64;

/// The time to read a prompt from one depth to another, fitted to the prefills that are known.
class PrefillCurve {
public:
    void add(int from, int to, double ms)
    {
        if (to <= from || ms <= 0)
            return;
        // Long prefills weigh more, but not so much that the short ones say nothing of the start of the curve.
        const double tokens = to - from;
        const double middle = (from + to) / 2.0;
        const std::array terms{tokens, tokens * middle, tokens * middle * middle, ms, ms * middle};
        std::ranges::transform(m_sums, terms, m_sums.begin(), std::plus());
    }

    double msOf(int from, int to) const { return std::max(0, to - from) * cost().at((from + to) / 2.0); }

private:
    TokenCost cost() const
    {
        const auto [weight, depth, depthSquared, ms, msByDepth] = m_sums;
        if (weight <= 0)
            return {};
        const double spread = weight * depthSquared - depth * depth;
        const double slope = spread > 1e-3 * depth * depth ? (weight * msByDepth - depth * ms) / spread : 0;
        // No token is cheaper than a shallower one, and none is free.
        const double steepest = 0.9 * ms / std::max(depth, 1.0);
        const double slopeMs = std::clamp(slope, 0.0, steepest);
        return {(ms - slopeMs * depth) / weight, slopeMs};
    }

    std::array<double, 5> m_sums{};
};

class TurnCacheJudge {
public:
    TurnCacheJudge(RoundResult& round, double fixedMs)
        : m_round(round), m_turns(round.play->turns), m_fixedMs(fixedMs), m_isAlone(round.first().cell.concurrency == 1)
    {
    }

    void learnFromWarmUp(const std::vector<RoundResult>& preparation);
    void judge();

private:
    const TrialRecord& recordOf(size_t index) const { return *m_round.streams[index].record; }
    int promptOf(size_t index) const
    {
        return m_round.streams[index].figures.promptTokens.value_or(recordOf(index).sentTokens);
    }
    bool isAnswered(size_t index) const { return m_round.streams[index].status != Status::Failed; }
    bool isTimed(size_t index) const { return m_round.streams[index].figures.ttftMs.has_value(); }
    /// Whether the server had to take tokens back to get to what the turn shares.
    bool rewinds(size_t index) const { return !recordOf(index).turn->keepsReply; }
    double readingMsOf(size_t index) const;
    int surelyReusable(size_t index) const;
    void takeCounts();
    void findInterruptions();
    std::optional<double> lossByTime(size_t index) const;
    void doubtCounter(bool onlyRewinds);
    void addRepliesLostToBlocks(int block);
    void takeLoss(size_t index, int block);
    void nameCauses(int block);
    void findOutgrownCache();

    RoundResult& m_round;
    std::vector<TurnResult>& m_turns;
    const double m_fixedMs;
    const bool m_isAlone;
    PrefillCurve m_curve;
    /// The greatest common divisor of the counts of cached tokens.
    int m_commonDivisor = 0;
    bool m_cacheWorks = false;
    /// The warm-up's repeated prompt took as long as when it was new.
    bool m_warmUpWasReread = false;
};

void TurnCacheJudge::learnFromWarmUp(const std::vector<RoundResult>& preparation)
{
    std::map<int, double> whenNewMs;
    for (const RoundResult& warmUp : preparation) {
        const TrialResult& trial = warmUp.streams.front();
        const TrialRecord& sent = *trial.record;
        if (trial.visit != m_round.streams.front().visit || sent.role == Role::FirstRequest ||
            sent.cell.concurrency > 1 || !trial.figures.ttftMs)
            continue;
        const double ms = *trial.figures.ttftMs - m_fixedMs;
        if (!cacheExpectationOf(sent).isReplay()) {
            m_curve.add(0, trial.figures.promptTokens.value_or(sent.sentTokens), whenNewMs[sent.sentTokens] = ms);
        } else if (trial.cacheProof != CacheProof::None) {
            m_cacheWorks |= trial.figures.cachedTokens > sent.sentTokens / 2;
        } else if (const double newMs = whenNewMs[sent.sentTokens]; newMs >= shortestTellingLossMs) {
            m_cacheWorks |= ms < newMs / 2;
            m_warmUpWasReread = !m_cacheWorks && ms > 0.7 * newMs;
        }
    }
}

/// Without the request's overhead, and without the time behind other agents where the server's timer shows that.
double TurnCacheJudge::readingMsOf(size_t index) const
{
    const double clockMs = std::max(0.0, m_turns[index].waitMs() - m_fixedMs);
    return std::min(clockMs, recordOf(index).usage.prefillMs.value_or(clockMs));
}

/// In the server's own count. Text is counted only as a whole, and a reply may split into other tokens once it is part
/// of a prompt. So for text this is a lower bound, and whatever more came from the cache was reusable too.
int TurnCacheJudge::surelyReusable(size_t index) const
{
    const std::optional<size_t> base = m_turns[index].base;
    const TrialRecord& turn = recordOf(index);
    const int shared = cacheExpectationOf(turn).cachedTokens;
    // A server that failed at a prompt may never have read it.
    if (!base || !isAnswered(*base))
        return 0;
    if (turn.promptKind == PromptKind::TokenIds)
        return shared;
    // A template ends a prompt with the opening of the reply, which a later prompt may spell differently.
    const int templateTokens = turn.promptKind == PromptKind::Chat ? 24 : 4;
    const TrialRecord& earlier = recordOf(*base);
    if (shared >= earlier.sentTokens)
        return promptOf(*base) - templateTokens;
    const int sharedBefore = cacheExpectationOf(earlier).cachedTokens;
    const int from = m_turns[*base].reusableTokens;
    const double share = 1.0 * (shared - sharedBefore) / std::max(1, earlier.sentTokens - sharedBefore);
    // Words differ in length, and so do a trace's messages in how many tokens they make.
    const double doubt = turn.turn->hasOwnText ? 0.25 : 0.03;
    constexpr int cueTokens = 32;
    return from + qRound(std::max(0.0, (promptOf(*base) - from) * (share - doubt) - cueTokens)) - templateTokens;
}

void TurnCacheJudge::takeCounts()
{
    for (size_t index = 0; index < m_turns.size(); ++index) {
        TrialResult& trial = m_round.streams[index];
        const TrialRecord& sent = *trial.record;
        const int sure = surelyReusable(index);
        TurnResult& turn = m_turns[index];
        // A counter that never rose is right if the clock shows that nothing is cached.
        if (m_warmUpWasReread && trial.cacheProof == CacheProof::None && trial.figures.cachedTokens)
            trial.cacheProof = CacheProof::Counter;
        if (trial.cacheProof != CacheProof::None)
            turn.cachedTokens = trial.figures.cachedTokens;
        turn.reusableTokens = std::max({0, std::min(sure, promptOf(index) - 1), turn.cachedTokens.value_or(0)});
        // A few tokens are a template's header, whatever the size of a block.
        if (turn.cachedTokens > largestTrivialBlock)
            m_commonDivisor = std::gcd(m_commonDivisor, *turn.cachedTokens);
        if (m_isAlone && isTimed(index) && !sent.turn->base)
            m_curve.add(turn.cachedTokens.value_or(0), promptOf(index), readingMsOf(index));
    }
}

void TurnCacheJudge::findInterruptions()
{
    std::vector<double> startsMs;
    for (const TurnResult& turn : m_turns)
        startsMs.push_back(turn.firstTokenMs);
    std::ranges::sort(startsMs);
    std::map<std::pair<int, int>, size_t> latestOfConversation;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        const TurnRecord& place = *recordOf(index).turn;
        const auto [latest, isFirst] =
            latestOfConversation.try_emplace({recordOf(index).stream, place.conversation}, index);
        const size_t before = std::exchange(latest->second, index);
        // A new conversation that shares a head with another finds it only by going back in that one.
        const auto next = std::ranges::upper_bound(startsMs, m_turns[before].firstTokenMs);
        m_turns[index].followsOther = isFirst || (next != startsMs.end() && *next < m_turns[index].firstTokenMs);
    }
}

/// 0 if the turn was as quick as its new tokens allow. None if reading all again would hardly have shown.
std::optional<double> TurnCacheJudge::lossByTime(size_t index) const
{
    const int reusable = m_turns[index].reusableTokens;
    const double neededMs = m_curve.msOf(reusable, promptOf(index));
    const double reusableMs = m_curve.msOf(0, reusable);
    // The curve is only roughly known at depth, so the new tokens may take far longer than it says.
    const double tellingMs = std::max(shortestTellingLossMs, 0.5 * neededMs + 0.25 * reusableMs);
    if (!m_isAlone || !isTimed(index) || reusableMs < 1.5 * tellingMs)
        return std::nullopt;
    const double excessMs = readingMsOf(index) - neededMs;
    if (excessMs <= tellingMs)
        return 0;
    const bool isUsualBatch = promptOf(index) - reusable >= smallestUsualBatch;
    return isUsualBatch || m_warmUpWasReread ? std::optional(excessMs) : std::nullopt;
}

/// Some servers count the tokens that they found in their cache, and then read them all the same: always, or when they
/// cannot rewind. If this one does, those turns are left to the clock.
void TurnCacheJudge::doubtCounter(bool onlyRewinds)
{
    // A short conversation has only one edit, which must then be slower than a hold-up would make it.
    const double leastMs = onlyRewinds ? 250 : 0;
    int slow = 0;
    int told = 0;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        const TurnResult& turn = m_turns[index];
        const bool isClaimed = turn.cachedTokens > 0.9 * turn.reusableTokens && (!onlyRewinds || rewinds(index));
        if (const auto lostMs = isClaimed ? lossByTime(index) : std::nullopt) {
            ++told;
            slow += *lostMs > std::max(leastMs, 0.7 * m_curve.msOf(0, turn.reusableTokens)) ? 1 : 0;
        }
    }
    if (slow < (onlyRewinds ? 1 : 2) || 4 * slow < 3 * told)
        return;
    markRound(m_round, {FindingCode::CacheMismatch,
                        text("%1 of %2 that the server counts as cached took as long as a new prompt. What was lost "
                             "is therefore judged by time.",
                             slow, counted(told, onlyRewinds ? "edited prompt" : "turn"))});
    m_cacheWorks &= onlyRewinds;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        if (!onlyRewinds || (rewinds(index) && m_turns[index].base)) {
            m_turns[index].cachedTokens.reset();
            m_round.streams[index].cacheProof = CacheProof::None;
        }
    }
}

/// For text, a reply counts as reusable only as far as it came from the cache. That would hide most of what large
/// blocks cost, so it counts in full once the play has shown that replies are kept, if rounding explains the count.
void TurnCacheJudge::addRepliesLostToBlocks(int block)
{
    std::vector<size_t> appends;
    for (size_t index = 0; block > largestTrivialBlock && index < m_turns.size(); ++index) {
        if (!rewinds(index) && m_turns[index].base && isAnswered(*m_turns[index].base) && m_turns[index].cachedTokens)
            appends.push_back(index);
    }
    const auto tookReply = [&](size_t index) { return m_turns[index].cachedTokens > promptOf(*m_turns[index].base); };
    if (std::ranges::none_of(appends, tookReply))
        return;
    for (const size_t index : appends) {
        const size_t base = *m_turns[index].base;
        // The last token of a reply is never read.
        const int withReply = std::min(promptOf(base) + m_round.streams[base].timing.tokens, promptOf(index)) - 1;
        if (withReply / block * block == m_turns[index].cachedTokens)
            m_turns[index].reusableTokens = std::max(m_turns[index].reusableTokens, withReply);
    }
}

void TurnCacheJudge::takeLoss(size_t index, int block)
{
    TurnResult& turn = m_turns[index];
    const int prompt = promptOf(index);
    const int cached = turn.cachedTokens.value_or(turn.reusableTokens);
    const double allMs = m_curve.msOf(cached, prompt);
    const bool isOwnTimeKnown = m_isAlone || recordOf(index).usage.prefillMs || allMs <= 0;
    const double readingMs = isOwnTimeKnown ? readingMsOf(index) : std::min(readingMsOf(index), allMs);
    turn.prefillMs = m_isAlone ? turn.waitMs() : std::min(turn.waitMs(), readingMs + m_fixedMs);
    const int lostTokens = turn.reusableTokens - cached;
    if (turn.cachedTokens) {
        const bool isRounding = lostTokens <= 1 || lostTokens < std::min(block, largestTrivialBlock + 1);
        const double share = allMs > 0 ? m_curve.msOf(cached, turn.reusableTokens) / allMs
                                       : 1.0 * lostTokens / std::max(1, prompt - cached);
        turn.lostMs = isRounding ? 0 : std::max(share * readingMs, 1e-3);
        m_cacheWorks |= cached > largestTrivialBlock && 2 * cached > turn.reusableTokens;
    } else if (turn.reusableTokens == 0) {
        turn.lostMs = 0;
    } else {
        turn.lostMs = lossByTime(index);
        turn.isJudgedByTime = turn.lostMs.has_value();
        m_cacheWorks |= turn.lostMs == 0;
        // It tells of the curve at a depth that no whole prompt has reached.
        if (turn.lostMs == 0)
            m_curve.add(turn.reusableTokens, prompt, readingMs);
    }
}

void TurnCacheJudge::nameCauses(int block)
{
    const auto isBlockLoss = [&](const TurnResult& turn) {
        return turn.cachedTokens && turn.reusableTokens - *turn.cachedTokens < block;
    };
    // Where a turn both rewinds and follows another conversation, the turns that only rewind show which it was.
    int lostRewindsLead = 0;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        const TurnResult& turn = m_turns[index];
        if (rewinds(index) && !turn.followsOther && turn.lostMs && turn.reusableTokens > 0)
            lostRewindsLead += turn.lostMs > 0 && !isBlockLoss(turn) ? 1 : -1;
    }
    // Among several agents nearly every turn follows another's, so few turns only rewind. There, rewinding is blamed
    // if the turns that append are kept and no rewind ever is. One kept rewind clears it: llama-server rewinds well,
    // and still loses a compacted prompt, since it does not restore one from its host cache for a short shared start.
    int keptAppendsLead = 0;
    bool hasRewound = false;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        const TurnResult& turn = m_turns[index];
        if (!rewinds(index) && turn.followsOther && turn.lostMs)
            keptAppendsLead += turn.lostMs > 0 && !isBlockLoss(turn) ? -10 : 1;
        hasRewound |= rewinds(index) && turn.lostMs == 0 && turn.reusableTokens > largestTrivialBlock;
    }
    for (size_t index = 0; index < m_turns.size(); ++index) {
        TurnResult& turn = m_turns[index];
        if (!(turn.lostMs > 0))
            continue;
        const bool isRewind =
            rewinds(index) && (!turn.followsOther || lostRewindsLead > 0 || (keptAppendsLead > 0 && !hasRewound));
        turn.cause = !m_cacheWorks       ? LossCause::NoCache
                     : isBlockLoss(turn) ? LossCause::BlockSize
                     : isRewind          ? LossCause::CannotRewind
                                         : LossCause::Evicted;
    }
}

/// If merely adding to a prompt of some length fails, then a pause or an edit that loses no more is not to blame.
void TurnCacheJudge::findOutgrownCache()
{
    const TurnResult* shortestLost = nullptr;
    int longestKept = 0;
    for (size_t index = 0; index < m_turns.size(); ++index) {
        const TurnResult& turn = m_turns[index];
        if (rewinds(index) || turn.followsOther || recordOf(index).turn->pauseMs >= shortestIdleMs)
            continue;
        if (turn.lostMs == 0)
            longestKept = std::max(longestKept, turn.reusableTokens);
        else if (turn.cause == LossCause::Evicted &&
                 (!shortestLost || turn.reusableTokens < shortestLost->reusableTokens))
            shortestLost = &turn;
    }
    // A longer prompt that was kept shows that this loss was a mishap.
    if (!shortestLost || longestKept >= shortestLost->reusableTokens)
        return;
    const int held = shortestLost->cachedTokens.value_or(0);
    for (TurnResult& turn : m_turns) {
        const bool losesAlike = held > largestTrivialBlock ? turn.cachedTokens >= held
                                                           : turn.reusableTokens >= 0.9 * shortestLost->reusableTokens;
        if (losesAlike && turn.cause && turn.cause != LossCause::BlockSize) {
            turn.cause = LossCause::Evicted;
            turn.outgrewCache = true;
        }
    }
}

void TurnCacheJudge::judge()
{
    takeCounts();
    findInterruptions();
    const auto learnFromCounts = [this](bool ofRewinds) {
        for (size_t index = 0; index < m_turns.size(); ++index) {
            if (m_isAlone && isTimed(index) && m_turns[index].cachedTokens && m_turns[index].base &&
                rewinds(index) == ofRewinds)
                m_curve.add(*m_turns[index].cachedTokens, promptOf(index), readingMsOf(index));
        }
    };
    // The count of an edit can only be doubted once the turns that append have shown the prefill speed at depth.
    doubtCounter(false);
    learnFromCounts(false);
    doubtCounter(true);
    learnFromCounts(true);
    // Block sizes are powers of two.
    const int block = std::min(m_commonDivisor & -m_commonDivisor, largestCacheBlock);
    addRepliesLostToBlocks(block);
    for (size_t index = 0; index < m_turns.size(); ++index) {
        if (isAnswered(index))
            takeLoss(index, block);
    }
    nameCauses(block);
    findOutgrownCache();
}

} // namespace

void judgeTurnCaches(RoundResult& round, const std::vector<RoundResult>& preparation, double fixedMs)
{
    TurnCacheJudge judge(round, fixedMs);
    judge.learnFromWarmUp(preparation);
    judge.judge();
}

} // namespace twinbench
