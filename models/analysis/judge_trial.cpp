#include "models/analysis/judge_trial.h"

#include "models/common/text.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

constexpr qint64 oneReadUs = 1000;

double toMs(qint64 microseconds)
{
    return static_cast<double>(microseconds) / 1000;
}

std::optional<double> perSecond(int tokens, std::optional<double> milliseconds)
{
    if (tokens <= 0 || !milliseconds || *milliseconds <= 0)
        return std::nullopt;
    return tokens * 1000.0 / *milliseconds;
}

std::optional<Finding> failure(const TrialRecord& trial, const StreamTiming& timing)
{
    switch (trial.ending) {
    case Ending::Complete:
    case Ending::Abandoned:
        if (timing.eventCount > 0)
            return std::nullopt;
        if (trial.finishReason == "stop")
            return Finding{FindingCode::CutStream, "The model ended its reply before any text."};
        return Finding{FindingCode::ServerError, "The server ended its reply without a single token."};
    case Ending::Stalled:
        return Finding{FindingCode::Stalled, trial.error};
    case Ending::Cut:
    case Ending::ServerError:
    case Ending::Unreachable:
        if (saysOutOfMemory(trial.error))
            return Finding{FindingCode::OutOfMemory, trial.error};
        if (trial.ending == Ending::Cut)
            return Finding{FindingCode::CutStream, trial.error};
        return Finding{saysOverContext(trial.error) || trial.httpStatus == 413 ? FindingCode::OverContext
                                                                               : FindingCode::ServerError,
                       trial.error};
    }
    Q_UNREACHABLE();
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
    const bool early = trial.usage.prefillMs
                           ? *trial.usage.prefillMs > ttftMs + waitMs / 2
                           : trial.cell.concurrency == 1 && timing.earlyGapUs > 3 * timing.earlyGapStartUs &&
                                 static_cast<double>(timing.earlyGapUs) > 5 * timing.medianGapUs;
    if (!early)
        return std::nullopt;
    return Finding{FindingCode::EarlyEvent,
                   text("Text arrived after %1, and then nothing for %2.", durationText(ttftMs), durationText(waitMs))};
}

/// Whether a buffer on the way held the stream back. The first token's time is lost whether it held all of the stream
/// or only its start.
std::optional<Finding> heldBack(const TrialRecord& trial, const StreamTiming& timing)
{
    const qint64 spanUs = timing.lastUs - timing.firstUs;
    const int arrived = std::max(timing.eventCount, timing.tokens);
    if (arrived >= fewestTokensForRate && spanUs <= oneReadUs)
        return Finding{FindingCode::BufferedStream, text("All %1 tokens arrived within a millisecond.", arrived)};
    // A server that speculates sends each run of accepted tokens at once, which is no sign of a buffer.
    if (timing.eventCount < fewestTokensForRate || trial.usage.draftTokens > 0)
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

Findings streamFindings(const TrialRecord& trial, const StreamTiming& timing)
{
    Findings findings;
    if (const auto buffered = heldBack(trial, timing))
        findings << *buffered;
    else if (const auto early = earlyEvent(trial, timing))
        findings << *early;
    if (timing.tokens < fewestTokensForRate || timing.tokens * 2 < trial.askedTokens) {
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
    // A closing EOS is counted but brings no event.
    if (timing.tokens > timing.eventCount + 1) {
        findings << Finding{FindingCode::MultiTokenEvents,
                            text("%1 tokens arrived in %2; the first held %3%4.", timing.tokens,
                                 counted(timing.eventCount, "piece"), timing.firstTokens,
                                 trial.events.tokens.empty() ? ", going by its share of the text" : "")};
    }
    if (!trial.usage.outputTokens || !trial.usage.promptTokens)
        findings << Finding{FindingCode::TokensEstimated,
                            "Twinbench counted the prompt that it sent, and the pieces of the reply."};
    return findings;
}

std::optional<Finding> lengthFinding(const TrialRecord& trial)
{
    const int counted = trial.usage.promptTokens.value_or(trial.sentTokens);
    const double tolerated = trial.promptKind == PromptKind::TokenIds ? 2 : 8 + 0.04 * trial.sentTokens;
    if (trial.sentTokens - counted > tolerated)
        return Finding{FindingCode::Truncated,
                       text("The server counted %1 of the %2 prompt tokens sent.", counted, trial.sentTokens)};
    const bool missed =
        !cacheExpectationOf(trial).addsTurn() && std::abs(counted - trial.sentTokens) > trial.sentTokens / 100 + 2;
    if (missed || trial.sentTokens < trial.cell.context * 0.9)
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
    const double ttftMs = toMs(logged.timing.firstUs);
    if (warm && trial.cell.concurrency == 1 && usage.prefillMs && ttftMs > *usage.prefillMs * 1.25 &&
        ttftMs > *usage.prefillMs + 50) {
        findings << Finding{FindingCode::ServerOverhead,
                            text("The first token took %1, of which the server spent %2 reading the prompt.",
                                 durationText(ttftMs), durationText(usage.prefillMs))};
    }
    if (usage.draftTokens.value_or(0) > 0) {
        findings << Finding{FindingCode::Speculative, text("%1 of %2 drafted tokens were accepted.",
                                                           usage.draftAccepted.value_or(0), *usage.draftTokens)};
    } else if (logged.visit->server.speculative) {
        findings << Finding{FindingCode::Speculative, "The server is set up for speculative decoding."};
    }
    if (hasCode(findings, FindingCode::Speculative) && logged.visit->run.promptFileHash.isEmpty())
        findings << Finding{FindingCode::SyntheticPrompt,
                            "The prompt was random words, so this decode speed is not typical."};
    return findings;
}

TrialFigures figuresOf(const TrialResult& result, std::optional<int> cached)
{
    const TrialRecord& trial = *result.record;
    const StreamTiming& timing = result.timing;
    const Usage& usage = trial.usage;
    TrialFigures figures{usage.promptTokens, cached, usage.outputTokens};
    figures.serverDecodeTps = perSecond(usage.decodeSteps.value_or(timing.tokens - 1), usage.decodeMs);
    // In these two cases the first event is not the first token, so no figure of ours means what its name says.
    if (hasCode(result.findings, FindingCode::BufferedStream) || hasCode(result.findings, FindingCode::EarlyEvent))
        return figures;
    figures.ttftMs = toMs(std::max<qint64>(1, timing.firstUs));
    // After a repeated prompt, the new tokens give a rate only if it is known how many the server really read.
    const CacheExpectation expected = cacheExpectationOf(trial);
    const bool knowsTokensRead = !expected.isReplay() || (expected.addsTurn() && result.cacheProof != CacheProof::None);
    if (knowsTokensRead && !startsCold(trial.cell.mode)) {
        const int processed = usage.promptTokens.value_or(trial.sentTokens) - cached.value_or(0);
        figures.prefillTps = perSecond(processed, figures.ttftMs);
        figures.serverPrefillTps = perSecond(processed, usage.prefillMs);
    }
    if (hasCode(result.findings, FindingCode::ShortOutput))
        figures.serverDecodeTps.reset();
    else
        figures.decodeTps = perSecond(timing.tokens - timing.firstTokens, toMs(timing.lastUs - timing.firstUs));
    if (figures.decodeTps) {
        figures.totalMs = toMs(timing.lastUs);
        figures.effectiveTps = perSecond(timing.tokens, figures.totalMs);
    }
    if (trial.loadUs && *trial.loadUs > 0 && *trial.loadUs < timing.firstUs) {
        figures.loadMs = toMs(*trial.loadUs);
        figures.firstPrefillMs = toMs(timing.firstUs - *trial.loadUs);
    }
    return figures;
}

} // namespace

bool saysOverContext(const QString& message)
{
    static const QRegularExpression pattern(
        "exceed_context|context[ _](length|size|window)|context.{0,30}overflow|maximum context|max_model_len|"
        "(prompt|input).{0,30}too (long|large)|longer than the (model|maximum)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(message).hasMatch();
}

bool saysOutOfMemory(const QString& message)
{
    static const QRegularExpression pattern(
        R"(out ?of ?memory|\bOOM\b|insufficient memory|(failed|unable) to allocate|cannot allocate|bad_alloc|)"
        R"(more system memory|not enough memory)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(message).hasMatch();
}

bool showsEarlyEvent(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    return !failure(trial, logged.timing) && !heldBack(trial, logged.timing) && earlyEvent(trial, logged.timing);
}

TrialResult judgeTrial(const LoggedTrial& logged, const CacheEvidence& cache, double usualLoadMs)
{
    const TrialRecord& trial = *logged.record;
    TrialResult result{logged};
    if (trial.sleptMs) {
        result.findings << Finding{FindingCode::Slept, text("The machine slept for %1 during the trial.",
                                                            durationText(static_cast<double>(*trial.sleptMs)))};
    }
    if (const auto failed = failure(trial, logged.timing)) {
        result.findings << *failed;
        result.status = Status::Failed;
        return result;
    }
    const CacheVerdict verdict = cache.judge(logged);
    result.cacheProof = verdict.proof;
    if (verdict.finding)
        result.findings << *verdict.finding;
    result.findings << streamFindings(trial, logged.timing) << serverFindings(logged, usualLoadMs);
    result.figures = figuresOf(result, verdict.cachedTokens);
    result.status = statusOf(result.findings);
    return result;
}

} // namespace twinbench
