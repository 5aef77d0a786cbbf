#include "models/analysis/pass_steps.h"

#include "models/analysis/judge_round.h"
#include "models/analysis/prefill_reports.h"
#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

/// A mark of an earlier step stays with the pass while that step is at least this share of the sum.
constexpr double inheritedShare = 0.03;
/// A cache that keeps whole blocks reads up to this many tokens again, which is no loss.
constexpr int largestBlock = 2560;
/// With more of it estimated than this, there is no TTFT.
constexpr double mostEstimatedShare = 1.0 / 3;

/// Whether a step's mark bears on its prefill time, and so on the TTFT at every later depth.
bool bearsOnTheSum(FindingCode code)
{
    constexpr std::array codes{FindingCode::MachineBusy,   FindingCode::MemoryPressure, FindingCode::Thermal,
                               FindingCode::CacheUnproven, FindingCode::CacheMismatch,  FindingCode::TokensEstimated,
                               FindingCode::Bursts,        FindingCode::MachineSuspect};
    return std::ranges::count(codes, code) > 0;
}

void addMarkedTime(PassStep& step, const Finding& finding, double ms)
{
    const auto known = std::ranges::find(step.markedMs, finding.code, [](const auto& mark) { return mark.first.code; });
    (known == step.markedMs.end() ? step.markedMs.emplace_back(finding, 0) : *known).second += ms;
}

/// The latest step of that pass which counts, and ends below this place. Null if there is none.
const PassStep* stepBelow(const std::vector<PassStep>& steps, int launch, int pass, int place)
{
    const auto found = std::find_if(steps.rbegin(), steps.rend(), [&](const PassStep& step) {
        return step.counts && step.isOfPass(launch, pass) && step.place() < place;
    });
    return found == steps.rend() ? nullptr : &*found;
}

/// Works out what one round adds to its pass.
class StepJudge {
public:
    StepJudge(const std::vector<PassStep>& earlier, RoundResult& round, double fixedMs)
        : m_earlier(earlier), m_round(round), m_trial(round.streams.front()), m_record(round.first()),
          m_expected(cacheExpectationOf(m_record)), m_clockMs(m_trial.figures.ttftMs.value_or(0))
    {
        m_step = {.trial = m_trial, .fixedMs = fixedMs};
        m_step.depth = m_trial.figures.promptTokens.value_or(m_record.sentTokens);
        if (earlier.empty())
            return;
        const PassStep& last = earlier.back();
        if (last.trial.visit == m_trial.visit)
            m_step.evidence = last.evidence;
        if (!last.isOfPass(m_record.launch(), m_record.trial))
            m_step.evidence.losses = 0;
        m_base = stepBelow(earlier, m_record.launch(), m_record.trial, m_step.place() + (m_step.isEmpty() ? 1 : 0));
        if (m_expected.isReplay() && !m_step.isEmpty())
            findEmptySteps();
    }

    PassStep judge();

private:
    void findEmptySteps();
    void takeTime();
    std::optional<QString> doubtOfClock(bool isCounted);
    void checkPrefix();
    void noteLoss(const QString& what, bool isCertain);
    void addUp();
    double earlierSumAt(int depth) const;
    void takeSamples();
    void restateFindings();
    void restateFigures();

    const std::vector<PassStep>& m_earlier;
    RoundResult& m_round;
    TrialResult& m_trial;
    const TrialRecord& m_record;
    const CacheExpectation m_expected;
    const double m_clockMs;
    PassStep m_step;
    const PassStep* m_base = nullptr;
    /// The latest empty step that this one follows, and the least overhead of those at its depth.
    const PassStep* m_empty = nullptr;
    std::optional<double> m_emptyMs;
    int m_readTokens = 0;
    double m_prefillMs = 0;
    /// The step read little but its new part, so its time goes on top of the base's sum.
    bool m_buildsOnBase = false;
};

void StepJudge::findEmptySteps()
{
    for (auto step = m_earlier.rbegin(); step != m_earlier.rend() && &*step != m_base; ++step) {
        if (!step->isOfPass(m_record.launch(), m_record.trial))
            break;
        if (!step->overheadMs || step->place() >= m_step.place() || (m_empty && step->place() != m_empty->place()))
            continue;
        m_empty = m_empty ? m_empty : &*step;
        m_emptyMs = std::min(m_emptyMs.value_or(*step->overheadMs), *step->overheadMs);
    }
}

/// Each witness can only have overstated the prefill, by some of the request's overhead, so the least is taken.
void StepJudge::takeTime()
{
    const bool isCounted = m_trial.cacheProof != CacheProof::None && m_trial.figures.cachedTokens;
    const int cached = isCounted ? *m_trial.figures.cachedTokens : m_expected.cachedTokens;
    m_readTokens = std::max(1, m_step.depth - cached);
    const std::optional<double> startMs = prefillStartMs(m_record.prefill, m_readTokens);
    const std::optional<double> timerMs = m_record.usage.prefillMs;
    // The fixed cost includes reading one token, which a batch does along with the others. A timer needs no such guess.
    const double overheadMs = m_emptyMs.value_or(std::max(timerMs > 0 ? 0 : m_step.fixedMs, startMs.value_or(0)));
    m_prefillMs = std::max(m_clockMs - overheadMs, m_clockMs / 1000);
    // The empty step may have read a block again that it then completed, and that this step therefore did not read.
    // That shows, since no token is much cheaper than a shallower one.
    if (const double likelyMs = m_base ? m_base->msPerToken * m_readTokens : 0;
        m_emptyMs && !isCounted && m_prefillMs < 0.85 * likelyMs)
        m_prefillMs = std::max(m_prefillMs, std::min(likelyMs, m_clockMs - m_step.fixedMs));
    if (timerMs > 0)
        m_prefillMs = std::min(m_prefillMs, *timerMs);
    m_step.msPerToken = m_prefillMs / m_readTokens;
    m_step.showsPrefillAlone = isCounted && (timerMs > 0 || startMs);
}

void StepJudge::noteLoss(const QString& what, bool isCertain)
{
    PrefixEvidence& evidence = m_step.evidence;
    // One loss after steps that were kept may be another client's doing.
    if (++evidence.losses > 1 || (isCertain && !evidence.keptAny))
        evidence.fallback = what + " From there on, each tier got a prompt of its own.";
}

/// Why the time that the step took does not bear out that the prompt before it was kept.
std::optional<QString> StepJudge::doubtOfClock(bool isCounted)
{
    constexpr double shortestTellingMs = 20;
    if (!m_base)
        return std::nullopt;
    const double savedMs = m_base->sumMs * (m_step.depth - m_readTokens) / m_base->depth;
    if (savedMs < shortestTellingMs)
        return isCounted ? std::nullopt : std::optional<QString>("nothing showed that only the new part was read");
    // Tokens cost more with depth, which tells in a step that is longer than all before it.
    const double keptMs = m_base->msPerToken * m_readTokens * std::max(1.0, 1.0 * m_readTokens / m_base->depth);
    double allowedMs = 0.6 * savedMs;
    if (m_step.isEmpty() && !isCounted)
        allowedMs = std::min(allowedMs, std::max(shortestTellingMs, largestBlock * m_base->msPerToken));
    const bool isVouchedFor = m_emptyMs || (isCounted && m_step.evidence.isProven);
    m_step.evidence.isProven |= m_prefillMs < (keptMs + savedMs) / 2;
    if (m_prefillMs <= keptMs + allowedMs || isVouchedFor)
        return std::nullopt;
    return text("the prefill took %1, where the new part alone should take %2", durationText(m_prefillMs),
                durationText(keptMs));
}

void StepJudge::checkPrefix()
{
    const int held = m_expected.cachedTokens;
    const int cached = m_step.depth - m_readTokens;
    const bool isCounted = m_trial.cacheProof != CacheProof::None;
    const QString place =
        text(m_step.isEmpty() ? "At the step after %1 tokens" : "At the step to %1 tokens", m_step.place());
    if (isCounted && held - cached > std::min(held / 2, std::max(2 * m_expected.newTokens, largestBlock))) {
        // The counts say what was read, so the step's own time still holds.
        const QString what = text("%1, only %2 of the %3 before it came from the cache.", place, cached, held);
        noteLoss(what, true);
        markRound(m_round, {FindingCode::PrefixNotKept, what});
    } else if (const std::optional<QString> doubt = doubtOfClock(isCounted)) {
        const QString what = text("%1, %2.", place, *doubt);
        noteLoss(what, !isCounted);
        markRound(m_round, {FindingCode::ReplayNotCached, what});
    } else {
        m_buildsOnBase = true;
        m_step.evidence.keptAny = true;
    }
}

/// For a server that kept only the start of the prompt.
double StepJudge::earlierSumAt(int depth) const
{
    const PassStep* above = m_base;
    for (const PassStep* step = m_base; step && step->depth >= depth;
         step = stepBelow(m_earlier, m_record.launch(), m_record.trial, step->place()))
        above = step;
    return above ? std::max(0.0, above->sumMs - (above->depth - depth) * above->msPerToken) : depth * m_step.msPerToken;
}

void StepJudge::addUp()
{
    const int cached = m_step.depth - m_readTokens;
    if (!m_buildsOnBase) {
        // A chat header or a first token that came from the cache does so for an ordinary trial too.
        m_step.sumMs = m_prefillMs + (m_expected.isReplay() && cached > 0 ? earlierSumAt(cached) : 0);
        return;
    }
    // The reply that was kept was never prefilled, and what was read again is in the sum already. So it is the step's
    // rate that counts, over the tokens by which the prompt grew.
    const PassStep nothing{.msPerToken = m_step.msPerToken};
    const PassStep& base = m_base ? *m_base : nothing;
    const PassStep& held = m_empty && m_base && m_empty->place() == m_base->place() ? *m_empty : base;
    const int gap = std::max(0, m_expected.cachedTokens - held.depth - held.replyTokens);
    const double gapMs = gap * (base.msPerToken + m_step.msPerToken) / 2;
    m_step.sumMs = base.sumMs + gapMs + std::max(1, m_step.depth - base.depth - gap) * m_step.msPerToken;
    m_step.markedMs = base.markedMs;
    if (gap > 0) {
        addMarkedTime(m_step,
                      {FindingCode::PassGap, text("The stretch from %1 to %2 tokens has no accepted step.", base.depth,
                                                  m_expected.cachedTokens)},
                      gapMs);
    }
}

void StepJudge::takeSamples()
{
    const auto isMostlyEstimated = [&](const auto& mark) {
        return mark.first.code == FindingCode::PassGap && mark.second > mostEstimatedShare * m_step.sumMs;
    };
    const bool hasSum = std::ranges::none_of(m_step.markedMs, isMostlyEstimated);
    // Where the prefill is lost in the jitter of a request's overhead, it still adds up, but gives no rate.
    const bool hasRate = m_prefillMs >= m_clockMs / 10;
    const int reached = m_base ? m_base->depth : 0;
    constexpr int oneBatch = 512;
    // What an empty step takes beyond a request's fixed cost is in the sum already, or is paid only by a step.
    const double overheadMs = m_emptyMs && m_buildsOnBase ? m_step.fixedMs : m_clockMs - m_prefillMs;
    double ttftMs = m_step.sumMs - m_prefillMs + overheadMs;
    for (const PrefillStretch& stretch : anchoredStretches(m_record.prefill, m_readTokens, m_prefillMs, m_clockMs)) {
        ttftMs += stretch.ms;
        DepthSample sample{m_step.depth - stretch.tokensLeft, stretch.tokens};
        // A prompt that was read from its start gives an average, which is no marginal rate where the pass had points.
        const bool isMarginal =
            m_buildsOnBase || stretch.tokens <= oneBatch || sample.depth - stretch.tokens >= reached / 2;
        if (hasRate && isMarginal && stretch.tokens >= fewestTokensForMarginalRate)
            sample.marginalPrefillTps = stretch.tokens * 1000 / stretch.ms;
        if (hasSum && ttftMs > 0)
            sample.ttftMs = ttftMs;
        if (stretch.tokensLeft == 0 || sample.depth > reached + fewestTokensForMarginalRate)
            m_step.samples.push_back(sample);
    }
    m_step.samples.back().decodeTps = m_trial.figures.decodeTps;
}

void StepJudge::restateFindings()
{
    Findings& findings = m_trial.findings;
    const double addedMs = m_buildsOnBase ? m_step.sumMs - (m_base ? m_base->sumMs : 0) : m_step.sumMs;
    for (const Finding& finding : std::as_const(findings)) {
        if (bearsOnTheSum(finding.code))
            addMarkedTime(m_step, finding, addedMs);
    }
    if (m_buildsOnBase) {
        // A step's overhead is large beside its own prefill, and only that of one request is in the TTFT. But if it
        // is far more than a request's usual cost, the timer may have left some of the prefill out.
        constexpr double leastNotableMs = 50;
        findings.removeIf([](const Finding& finding) { return finding.code == FindingCode::ServerOverhead; });
        const double startMs = std::max(
            {m_step.fixedMs, m_emptyMs.value_or(0), prefillStartMs(m_record.prefill, m_readTokens).value_or(0)});
        if (const double lostMs = m_clockMs - startMs - m_prefillMs; lostMs > m_prefillMs / 4 + leastNotableMs) {
            addMarkedTime(m_step,
                          {FindingCode::TimerMismatch, text("A step took %1, of which the server's timer covers %2.",
                                                            durationText(m_clockMs), durationText(m_prefillMs))},
                          lostMs);
        }
        const int aimedAt = m_record.sentTokens;
        if (m_record.role == Role::Measure && std::abs(m_step.depth - aimedAt) > aimedAt / 100 + 8) {
            markRound(m_round, {FindingCode::OffTier, text("The prompt had %1 tokens, where %2 were planned.",
                                                           m_step.depth, m_record.cell.context)});
        }
    }
    if (m_record.role == Role::Step) {
        findings.removeIf([&](const Finding& finding) {
            return finding.code == FindingCode::OffTier ||
                   (finding.code == FindingCode::ShortOutput && m_record.askedTokens < fewestTokensForRate);
        });
    }
    for (const auto& [finding, ms] : m_step.markedMs) {
        if (ms >= inheritedShare * m_step.sumMs)
            markRound(m_round, finding);
    }
}

void StepJudge::restateFigures()
{
    TrialFigures& figures = m_trial.figures;
    const DepthSample& end = m_step.samples.back();
    figures.ttftMs = end.ttftMs;
    figures.marginalPrefillTps = end.marginalPrefillTps;
    if (!m_expected.isReplay())
        return;
    figures.prefillTps = end.ttftMs ? std::optional(m_step.depth * 1000 / *end.ttftMs) : std::nullopt;
    figures.serverPrefillTps.reset();
    m_round.prefillJoulesPerToken.reset();
}

PassStep StepJudge::judge()
{
    if (!m_expected.isReplay() && m_step.hasFallenBack())
        markRound(m_round, {FindingCode::PrefixNotKept, m_step.evidence.fallback});
    // The wait for a whole block of tokens is no prefill time.
    if (m_round.status == Status::Accepted && m_round.hasFinding(FindingCode::OneBlock) && m_expected.isReplay()) {
        const QString what = "The server sends its reply as one block, so a step's prefill cannot be timed.";
        noteLoss(what, true);
        markRound(m_round, {FindingCode::ReplayNotCached, what});
    }
    if (m_round.status == Status::Accepted && m_trial.figures.ttftMs) {
        takeTime();
        if (m_expected.isReplay())
            checkPrefix();
    }
    const bool wentWell = m_round.status == Status::Accepted && m_trial.figures.ttftMs;
    m_step.counts = wentWell && !m_step.isEmpty();
    m_step.replyTokens = m_trial.figures.outputTokens.value_or(m_trial.timing.tokens);
    m_step.hasCachedCount = m_trial.figures.cachedTokens.has_value();
    if (wentWell && m_step.isEmpty() && m_buildsOnBase) {
        const bool knowsTokensRead = m_base && m_trial.cacheProof != CacheProof::None;
        m_step.overheadMs = std::max(0.0, m_clockMs - (knowsTokensRead ? (m_readTokens - 1) * m_base->msPerToken : 0));
    }
    if (m_step.counts) {
        addUp();
        takeSamples();
        restateFindings();
        restateFigures();
    } else if (m_expected.isReplay()) {
        // The step's own wait covers only its new tokens, and must not pass for that of a whole prompt.
        m_trial.figures.ttftMs = m_trial.figures.prefillTps = m_trial.figures.serverPrefillTps = std::nullopt;
    }
    // Replies differ in length along a pass, so the time to the last token would compare nothing.
    m_trial.figures.totalMs = m_trial.figures.effectiveTps = std::nullopt;
    m_step.findings = m_trial.findings;
    return m_step;
}

} // namespace

void addStep(std::vector<PassStep>& steps, RoundResult& round, qint64 fixedUs)
{
    PassStep step = StepJudge(steps, round, toMs(fixedUs)).judge();
    steps.push_back(std::move(step));
}

} // namespace twinbench
