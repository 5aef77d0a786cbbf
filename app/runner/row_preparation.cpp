#include "app/runner/row_preparation.h"

#include "app/servers/meet_server.h"
#include "models/common/text.h"
#include "models/schedule/forecast.h"
#include "models/schedule/obstacles.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The lengths of the two warm-up prompts, in tokens.
constexpr int shortWarmUp = 512;
constexpr int longWarmUp = 2560;
constexpr int warmUpOutput = 32;

bool works(const TrialRecord& trial)
{
    // A server may read a list of ids as text, or as many prompts.
    const bool misread = trial.promptKind == PromptKind::TokenIds &&
                         std::abs(trial.usage.promptTokens.value_or(trial.sentTokens) - trial.sentTokens) > 4;
    const bool answered = !trial.events.gapsUs.empty() || trial.finishReason == "stop";
    return (trial.ending == Ending::Complete || trial.ending == Ending::Abandoned) && answered && !misread;
}

bool hasOtherWeights(const ServerRecord& before, const ServerRecord& now)
{
    return before.digest.isEmpty() || now.digest.isEmpty() ? before.label != now.label : before.digest != now.digest;
}

/// Ranks requests that did not work, from 0 for a plain refusal to 4 for one that produced tokens and then broke.
int howFarItGot(const TrialRecord& trial)
{
    if (trial.ending == Ending::Complete && !trial.events.gapsUs.empty())
        return 0;
    return !trial.events.gapsUs.empty() ? 4
           : trial.httpStatus == 200    ? 3
           : trial.httpStatus >= 500    ? 2
           : trial.httpStatus == 0      ? 1
                                        : 0;
}

} // namespace

RoundRequest RowPreparation::smallestRequest()
{
    constexpr int tokens = 24;
    constexpr int words = 8;
    return newRequest(Role::FirstRequest, tokens, m_sender.prompts.kind == PromptKind::TokenIds ? tokens : words, 1);
}

Task<Observation> RowPreparation::findRequestForm()
{
    QList<PromptKind> kinds = m_server.dialect().traits.promptKinds;
    if (!m_sweep.promptText.isEmpty())
        kinds.removeAll(PromptKind::TokenIds);
    std::optional<Observation> best;
    RequestFields bestFields = RequestFields::All;
    static constexpr std::array fewerAndFewer{RequestFields::All, RequestFields::Standard, RequestFields::Least};
    for (const RequestFields fields : fewerAndFewer) {
        for (const PromptKind kind : std::as_const(kinds)) {
            m_sender.fields = fields;
            m_sender.prompts.kind = kind;
            RoundRequest request = smallestRequest();
            request.outputTokens = 4;
            const Observation tried = co_await m_sender.observe(request);
            const TrialRecord& trial = tried.trials.front();
            if (works(trial) || trial.ending == Ending::Stalled || trial.ending == Ending::Unreachable ||
                trial.httpStatus == 401)
                co_return tried;
            // If all are refused, the most helpful refusal is quoted: that of a text prompt rather than of token ids,
            // and any other rather than a 404.
            const TrialRecord* held = best ? &best->trials.front() : nullptr;
            const bool clearer = held && howFarItGot(*held) == 0 && trial.httpStatus != 404 &&
                                 (held->promptKind == PromptKind::TokenIds || held->httpStatus == 404);
            if (!held || howFarItGot(trial) > howFarItGot(*held) || clearer) {
                best = tried;
                bestFields = fields;
            }
        }
    }
    m_sender.fields = bestFields;
    m_sender.prompts.kind = best->trials.front().promptKind;
    co_return *best;
}

Task<Result<>> RowPreparation::sendFirstRequest()
{
    m_sweep.setActivity("Sending a first request", m_server.target().spec.key);
    const std::optional<int> vocabulary = co_await m_server.dialect().vocabularySize();
    m_sender.prompts.ids = ordinaryIds(vocabulary);
    Observation first = co_await findRequestForm();
    const TrialRecord trial = first.trials.front();
    const bool died = m_server.process() && m_server.process()->hasDied();
    if (trial.httpStatus == 401 || trial.httpStatus == 403)
        co_return keyRefusal(m_server.client(), trial.httpStatus);
    // A server that takes the request and then breaks is measured all the same, so that its failures go on record.
    if (!works(trial) && (howFarItGot(trial) == 0 || trial.ending == Ending::Unreachable || died)) {
        co_return Error{text("The server completes no request for this model. %1", trial.error),
                        "Check the model and the setup's request fields."};
    }
    m_serverCounts = trial.usage.promptTokens.has_value();
    ServerRecord record = co_await m_server.describe(first.firstReport);
    // Where the earlier server's record was damaged, it is blank, and its weights are unknown.
    if (const auto earlier = m_sweep.session().result(record.row).visit;
        earlier && earlier->server != ServerRecord{.row = record.row} && hasOtherWeights(earlier->server, record)) {
        const ModelLabel& was = earlier->server.label;
        co_return Error{text("The row was measured on %1 %2, and the server now has other weights (%3 %4).", was.model,
                             was.quant, record.label.model, record.label.quant),
                        "Put that model back, or start a new session."};
    }
    record.firstTokenId = m_sender.prompts.ids.first;
    record.endTokenId = m_sender.prompts.ids.end;
    record.heldCacheBytes = first.heldCacheBytes;
    const RecordBody body = record;
    co_await m_sweep.record(body);
    co_await m_sender.store(std::move(first.trials));
    if (trial.ending == Ending::Stalled)
        co_return Error{text("The server took a request of a few tokens and never finished it. %1", trial.error),
                        "Check its log."};

    // Two counts, far apart, give the tokens that each further word adds.
    const int units = m_sweep.promptText.isEmpty() ? 96 : 300;
    if (m_sender.prompts.kind != PromptKind::TokenIds && m_serverCounts && m_sender.prompts.canMake(units))
        co_await learnTokenCount(units, 128);
    co_return Result<>();
}

Task<std::optional<QString>> RowPreparation::warmUp()
{
    const RowSpec& spec = m_server.target().spec;
    const QList<int> tiers = m_sweep.plan.tiersOf(spec);
    const int smallest = std::min(tiers.first(), shortWarmUp);
    RoundResult round = co_await warmUpAt(canSend(shortWarmUp) ? shortWarmUp : smallest);
    if (round.status == Status::Failed && round.first().ending == Ending::ServerError &&
        round.first().cell.context > smallest)
        round = co_await warmUpAt(smallest);
    if (round.status == Status::Failed)
        co_return std::nullopt;
    std::optional<QString> notCached = co_await replay(round);

    constexpr double longestSpareMs = 60'000;
    const double forecastMs = expectedTtftMs(m_sweep.session().result(spec.key), longWarmUp).value_or(0);
    const bool affordable = (tiers.last() >= longWarmUp || forecastMs < longestSpareMs) &&
                            (!m_sweep.plan.maxTtftS || forecastMs <= *m_sweep.plan.maxTtftS * 1000);
    if (canSend(longWarmUp) && affordable) {
        round = co_await warmUpAt(longWarmUp);
        // Some caches work in blocks that are longer than the short warm-up.
        if (notCached && round.status == Status::Accepted)
            notCached = co_await replay(round);
    }
    const int streams = *std::max_element(m_sweep.plan.concurrency.begin(), m_sweep.plan.concurrency.end());
    if (streams > 1 && round.status != Status::Failed && fitsMemory(std::min(smallest, 64), streams))
        co_await warmUpAt(std::min(smallest, 64), streams);
    co_return notCached;
}

Task<> RowPreparation::fitPrompt(int tokens)
{
    const PromptMaker& prompts = m_sender.prompts;
    for (int tries = 0; m_serverCounts && tries < 4 && !prompts.calibration.hits(tokens); ++tries) {
        const int units = prompts.unitsFor(tokens);
        if (prompts.calibration.hasTried(units) || !prompts.canMake(units))
            break;
        const bool learnt = co_await learnTokenCount(units, tokens);
        if (!learnt)
            break;
    }
}

Task<RoundResult> RowPreparation::warmUpAt(int tokens, int streams)
{
    m_sweep.setActivity("Warming up", m_server.target().spec.key);
    return m_sender.send(newRequest(Role::WarmUp, tokens, m_sender.prompts.unitsFor(tokens), warmUpOutput, streams));
}

Task<std::optional<QString>> RowPreparation::replay(const RoundResult& original)
{
    const TrialRecord& first = original.first();
    const CellKey cell{first.cell.row, first.cell.context, Mode::Cached};
    RoundRequest request{workloadOf(cell, first.sentTokens, warmUpOutput).rounds.back(),
                         first.trial,
                         first.attempt,
                         {first.salt},
                         first.promptUnits};
    request.role = Role::WarmUp;
    const RoundResult again = co_await m_sender.send(request);
    // If another client was at work, it may have pushed the prompt out of a cache that works.
    const Findings findings = again.findings();
    for (const Finding& finding : findings) {
        if (finding.code == FindingCode::ReplayNotCached && !hasCode(findings, FindingCode::Contended))
            co_return "A replay during the warm-up was processed afresh. " + finding.detail;
    }
    co_return std::nullopt;
}

Task<bool> RowPreparation::learnTokenCount(int units, int tokens)
{
    PromptMaker& prompts = m_sender.prompts;
    std::optional<int> counted;
    if (prompts.kind == PromptKind::Text)
        counted = co_await m_server.dialect().countTokens(prompts.make(0, units).text);
    if (counted)
        co_return prompts.calibration.learn(units, *counted);
    // Every shuffled word adds about as many tokens, so a long prompt's count is worked out from the short ones. Asking
    // the server to count it would cost a whole prefill.
    if (tokens > longWarmUp && prompts.ownText.isEmpty() && prompts.calibration.reaches(longWarmUp * 3 / 4))
        co_return false;
    m_sweep.setActivity("Sizing the prompt", m_server.target().spec.key);
    const int tried = prompts.ownText.isEmpty() ? std::min(units, prompts.unitsFor(longWarmUp)) : units;
    const RoundRequest request =
        newRequest(Role::Calibration, static_cast<int>(qint64{tokens} * tried / units), tried, 1);
    co_await m_sender.send(request);
    co_return prompts.calibration.hasTried(units);
}

bool RowPreparation::canSend(int tokens) const
{
    const std::optional<int> contextLimit =
        m_sweep.session().result(m_server.target().spec.key).visit->server.contextLimit;
    const PromptMaker& prompts = m_sender.prompts;
    return (!contextLimit || tokens + tokens / 8 + warmUpOutput <= *contextLimit) &&
           prompts.canMake(prompts.unitsFor(tokens)) && fitsMemory(tokens, 1);
}

bool RowPreparation::fitsMemory(int tokens, int streams) const
{
    const auto obstacle =
        forecastObstacle(m_sweep.session(), {m_server.target().spec.key, tokens, Mode::Uncached, streams});
    return !obstacle || obstacle->code == FindingCode::TooSlow;
}

RoundRequest RowPreparation::newRequest(Role role, int tokens, int units, int outputTokens, int streams)
{
    const QString row = m_server.target().spec.key;
    // Each needs a number of its own for its salt, also those that fail and are never stored.
    m_lastNumber = std::max(m_lastNumber, static_cast<int>(m_sweep.session().result(row).preparation.size())) + 1;
    const PlannedRound round{.cell = {row, tokens, baselineMode, streams},
                             .role = role,
                             .promptTokens = tokens,
                             .outputTokens = outputTokens};
    return withNewPrompts(round, m_lastNumber, 1, units, m_sweep.seed);
}

} // namespace twinbench
