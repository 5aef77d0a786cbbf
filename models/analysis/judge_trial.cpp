#include "models/analysis/judge_trial.h"

#include "models/analysis/failure.h"
#include "models/analysis/stream_shape.h"
#include "models/analysis/witnesses.h"
#include "models/common/text.h"

namespace twinbench {
namespace {

std::optional<double> perSecond(int tokens, std::optional<double> milliseconds)
{
    if (tokens <= 0 || !milliseconds || *milliseconds <= 0)
        return std::nullopt;
    return tokens * 1000.0 / *milliseconds;
}

Findings interruptions(const TrialRecord& trial)
{
    Findings findings;
    if (trial.sleptMs) {
        findings << Finding{FindingCode::Slept, text("The machine slept for %1 during the trial.",
                                                     durationText(static_cast<double>(*trial.sleptMs)))};
    } else if (trial.suspendedMs) {
        findings << Finding{FindingCode::Suspended, text("Twinbench did not run for about %1 of the trial.",
                                                         durationText(static_cast<double>(*trial.suspendedMs)))};
    }
    return findings;
}

Findings outputFindings(const TrialRecord& trial, const StreamTiming& timing)
{
    Findings findings;
    // A turn that ends early needs its speed all the more, to be corrected to its full length.
    if (timing.tokens < fewestTokensForRate || (timing.tokens * 2 < trial.askedTokens && !trial.turn)) {
        findings << Finding{FindingCode::ShortOutput, text("%1 of %2 tokens arrived, too few for a decode speed.",
                                                           timing.tokens, trial.askedTokens)};
    } else if (timing.tokens > timing.eventCount + 1 && timing.tokens > trial.askedTokens * 2) {
        findings << Finding{
            FindingCode::ShortOutput,
            text("The server counts %1 tokens where %2 were asked for, and sent only %3 pieces of text.", timing.tokens,
                 trial.askedTokens, timing.eventCount)};
    } else if (trial.ending == Ending::Abandoned) {
        findings << Finding{FindingCode::ShortOutput,
                            text("The server gave up after %1 that kept repeating.", counted(timing.tokens, "token"))};
    }
    if (!trial.usage.outputTokens || !trial.usage.promptTokens)
        findings << Finding{FindingCode::TokensEstimated,
                            "Twinbench counted the prompt that it sent, and the pieces of the reply."};
    return findings;
}

std::optional<Finding> lengthFinding(const TrialRecord& trial)
{
    const int counted = trial.usage.promptTokens.value_or(trial.sentTokens);
    // The text of a turn is not fitted to its length first, and that of a trace has no planned length at all.
    // The texts of a search have one length in characters, and every row gets the same ones.
    const double toleratedShare = trial.textNumber ? 0.3 : !trial.turn ? 0.04 : trial.turn->hasOwnText ? 0.8 : 0.3;
    const double tolerated = trial.promptKind == PromptKind::TokenIds ? 2 : 8 + toleratedShare * trial.sentTokens;
    if (trial.sentTokens - counted > tolerated)
        return Finding{FindingCode::Truncated,
                       text("The server counted %1 of the %2 prompt tokens sent.", counted, trial.sentTokens)};
    const int leeway = trial.textNumber ? trial.sentTokens / 10 + 48 : trial.sentTokens / 100 + 2;
    const bool missed = !cacheExpectationOf(trial).addsTurn() && std::abs(counted - trial.sentTokens) > leeway;
    if (!trial.turn && (missed || trial.sentTokens < trial.cell.context * 0.9))
        return Finding{FindingCode::OffTier,
                       text("The prompt had %1 tokens, where %2 were planned.", counted, trial.cell.context)};
    return std::nullopt;
}

Findings serverFindings(const LoggedTrial& logged, double usualLoadMs)
{
    const TrialRecord& trial = *logged.record;
    const Usage& usage = trial.usage;
    const bool warm = !startsCold(trial.cell.mode);
    Findings findings;
    if (const auto length = lengthFinding(trial))
        findings << *length;
    const bool paidForLoad = usage.loadMs && *usage.loadMs > 2 * usualLoadMs + 100;
    if (warm && (paidForLoad || trial.loadedBefore == false)) {
        findings << Finding{FindingCode::ModelReloaded,
                            paidForLoad ? text("%1 went to loading the model.", durationText(usage.loadMs))
                                        : "The model was not in memory when the request was sent."};
    }
    if (usage.draftTokens.value_or(0) > 0) {
        findings << Finding{FindingCode::Speculative, text("%1 of %2 drafted tokens were accepted.",
                                                           usage.draftAccepted.value_or(0), *usage.draftTokens)};
    } else if (logged.visit->server.speculative) {
        findings << Finding{FindingCode::Speculative, "The server is set up for speculative decoding."};
    }
    const bool isRealText =
        trial.turn ? trial.turn->hasOwnText : trial.textNumber || !logged.visit->run.promptFileHash.isEmpty();
    if (hasCode(findings, FindingCode::Speculative) && !isRealText)
        findings << Finding{FindingCode::SyntheticPrompt,
                            "The prompt was random words, so this decode speed is not typical."};
    return findings;
}

/// In these cases the first event is not the first token, or not on time, so no figure of ours means what it says.
bool lostFirstToken(const Findings& findings)
{
    return hasCode(findings, FindingCode::BufferedStream) || hasCode(findings, FindingCode::EarlyEvent) ||
           hasCode(findings, FindingCode::Suspended);
}

void addWaitFigures(TrialFigures& figures, const TrialResult& result)
{
    const TrialRecord& trial = *result.record;
    const qint64 firstUs = result.timing.firstUs;
    figures.ttftMs = toMs(std::max<qint64>(1, firstUs));
    // After a repeated prompt, the new tokens give a rate only if it is known how many the server really read.
    const CacheExpectation expected = cacheExpectationOf(trial);
    const bool knowsTokensRead = !expected.isReplay() || (expected.addsTurn() && result.cacheProof != CacheProof::None);
    if (knowsTokensRead && !startsCold(trial.cell.mode)) {
        const int processed = trial.usage.promptTokens.value_or(trial.sentTokens) - figures.cachedTokens.value_or(0);
        if (!hasCode(result.findings, FindingCode::OneBlock))
            figures.prefillTps = perSecond(processed, figures.ttftMs);
        figures.serverPrefillTps = perSecond(processed, trial.usage.prefillMs);
    }
    if (trial.loadUs && *trial.loadUs > 0 && *trial.loadUs < firstUs) {
        figures.loadMs = toMs(*trial.loadUs);
        figures.firstPrefillMs = toMs(firstUs - *trial.loadUs);
    }
}

TrialFigures figuresOf(const TrialResult& result, std::optional<int> cached, const TokenCount& count)
{
    const StreamTiming& timing = result.timing;
    const Usage& usage = result.record->usage;
    const int generated = count.generated.value_or(timing.tokens);
    TrialFigures figures{usage.promptTokens, cached, count.generated};
    const bool hasRate = !hasCode(result.findings, FindingCode::ShortOutput) && !count.isDisputed();
    if (hasRate)
        figures.serverDecodeTps = perSecond(usage.decodeSteps.value_or(generated - 1), usage.decodeMs);
    if (lostFirstToken(result.findings))
        return figures;
    if (!hasCode(result.findings, FindingCode::HiddenReasoning))
        addWaitFigures(figures, result);
    if (!hasRate)
        return figures;
    if (!hasCode(result.findings, FindingCode::OneBlock))
        figures.decodeTps = perSecond(timing.tokens - timing.firstTokens, toMs(timing.lastUs - timing.firstUs));
    figures.totalMs = toMs(timing.lastUs);
    figures.effectiveTps = perSecond(generated, figures.totalMs);
    return figures;
}

} // namespace

bool showsEarlyEvent(const LoggedTrial& logged)
{
    return !failureOf(logged) && hasCode(shapeFindings(logged), FindingCode::EarlyEvent);
}

TrialResult judgeTrial(const LoggedTrial& logged, const CacheEvidence& cache, double usualLoadMs)
{
    const TrialRecord& trial = *logged.record;
    TrialResult result{logged};
    Findings& findings = result.findings;
    findings << interruptions(trial);
    if (const auto failed = failureOf(logged)) {
        findings << *failed;
        result.status = Status::Failed;
        return result;
    }
    const CacheVerdict verdict = cache.judge(logged);
    result.cacheProof = verdict.proof;
    if (verdict.finding)
        findings << *verdict.finding;
    const TokenCount count = checkTokenCount(trial);
    if (count.streamed != trial.usage.outputTokens)
        result.timing = timeStream(trial.events, count.streamed);
    findings << shapeFindings(result);
    if (count.finding && !lostFirstToken(findings))
        findings << *count.finding;
    findings << outputFindings(trial, result.timing) << serverFindings(logged, usualLoadMs);
    // Where the clock or the count is known to be off, the timers would only repeat that.
    if (!lostFirstToken(findings) && !hasCode(findings, FindingCode::HiddenReasoning) && !count.isDisputed())
        findings << checkTimers(result);
    result.figures = figuresOf(result, verdict.cachedTokens, count);
    result.status = statusOf(findings);
    return result;
}

} // namespace twinbench
