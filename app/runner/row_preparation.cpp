#include "app/runner/row_preparation.h"

#include "app/servers/meet_server.h"
#include "models/common/text.h"
#include "models/schedule/forecast.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int firstRung = 512;
constexpr int secondRung = 2560;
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

/// Among requests that all fail, the one to go on with is the one that got furthest.
int reach(const TrialRecord& trial)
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

RoundOrder RowPreparation::smallestRequest()
{
    constexpr int tokens = 24;
    const TrialSlot slot = m_sender.spareSlot(Role::FirstRequest, tokens);
    return {slot, {slot, tokens, m_sender.prompts.kind == PromptKind::TokenIds ? tokens : 8}, 1};
}

Task<Observation> RowPreparation::findRequestStyle()
{
    QList<PromptKind> kinds = m_server.dialect().traits.promptKinds;
    if (!m_sweep.promptText.isEmpty())
        kinds.removeAll(PromptKind::TokenIds);
    std::optional<Observation> best;
    Fields bestFields = Fields::All;
    static constexpr std::array fewerAndFewer{Fields::All, Fields::Standard, Fields::Least};
    for (const Fields fields : fewerAndFewer) {
        for (const PromptKind kind : std::as_const(kinds)) {
            m_sender.fields = fields;
            m_sender.prompts.kind = kind;
            RoundOrder order = smallestRequest();
            order.outputTokens = 4;
            const Observation tried = co_await m_sender.observe(order);
            const TrialRecord& trial = tried.trials.front();
            if (works(trial) || trial.ending == Ending::Stalled || trial.ending == Ending::Unreachable ||
                trial.httpStatus == 401)
                co_return tried;
            // Of plain refusals, one of text says more than one of ids, and any other more than a 404.
            const TrialRecord* held = best ? &best->trials.front() : nullptr;
            const bool clearer = held && reach(*held) == 0 && trial.httpStatus != 404 &&
                                 (held->promptKind == PromptKind::TokenIds || held->httpStatus == 404);
            if (!held || reach(trial) > reach(*held) || clearer) {
                best = tried;
                bestFields = fields;
            }
        }
    }
    m_sender.fields = bestFields;
    m_sender.prompts.kind = best->trials.front().promptKind;
    co_return *best;
}

Task<Result<>> RowPreparation::probe()
{
    m_sweep.setActivity("Trying the server", m_server.target().spec.key);
    const std::optional<int> vocabulary = co_await m_server.dialect().vocabularySize();
    m_sender.prompts.ids = ordinaryIds(vocabulary);
    Observation first = co_await findRequestStyle();
    const TrialRecord trial = first.trials.front();
    const bool died = m_server.process() && m_server.process()->hasDied();
    if (trial.httpStatus == 401 || trial.httpStatus == 403)
        co_return keyRefusal(m_server.client(), trial.httpStatus);
    // A server that takes the request and then breaks is measured all the same, so that its failures go on record.
    if (!works(trial) && (reach(trial) == 0 || trial.ending == Ending::Unreachable || died)) {
        co_return Error{text("The server completes no request for this model. %1", trial.error),
                        "Check the model and the setup's request fields."};
    }
    m_serverCounts = trial.usage.promptTokens.has_value();
    ServerRecord record = co_await m_server.describe(first.firstReport);
    if (const auto earlier = m_sweep.session().result(record.row).visit;
        earlier && hasOtherWeights(earlier->server, record)) {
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
    if (m_sender.prompts.kind != PromptKind::TokenIds && m_serverCounts && m_sender.prompts.canMake(units, false))
        co_await count(units, 128);
    co_return Result<>();
}

Task<std::optional<QString>> RowPreparation::warmUp()
{
    const RowSpec& spec = m_server.target().spec;
    const QList<int> tiers = m_sweep.plan.tiersOf(spec);
    const int smallest = std::min(tiers.first(), firstRung);
    RoundResult rung = co_await climb(allows(firstRung) ? firstRung : smallest);
    if (rung.status == Status::Failed && rung.first().ending == Ending::ServerError &&
        rung.first().cell.context > smallest)
        rung = co_await climb(smallest);
    if (rung.status == Status::Failed)
        co_return std::nullopt;
    std::optional<QString> notCached = co_await replay(rung);

    constexpr double longestSpareMs = 60'000;
    const double forecastMs = expectedTtftMs(m_sweep.session().result(spec.key), secondRung).value_or(0);
    const bool affordable = (tiers.last() >= secondRung || forecastMs < longestSpareMs) &&
                            (!m_sweep.plan.maxTtftS || forecastMs <= *m_sweep.plan.maxTtftS * 1000);
    if (allows(secondRung) && affordable) {
        rung = co_await climb(secondRung);
        // Some caches work in blocks that are longer than the first rung.
        if (notCached && rung.status == Status::Accepted)
            notCached = co_await replay(rung);
    }
    const int streams = *std::max_element(m_sweep.plan.concurrency.begin(), m_sweep.plan.concurrency.end());
    if (streams > 1 && rung.status != Status::Failed)
        co_await climb(std::min(smallest, 64), streams);
    co_return notCached;
}

Task<PromptChoice> RowPreparation::fit(TrialSlot slot, int tokens)
{
    const PromptMaker& prompts = m_sender.prompts;
    const bool needed = prompts.kind != PromptKind::TokenIds && m_serverCounts && !m_fitted.contains(tokens);
    m_fitted << tokens;
    for (int tries = 0; needed && tries < 4 && !prompts.calibration.hits(tokens); ++tries) {
        const int units = prompts.unitsFor(tokens);
        if (prompts.calibration.hasTried(units) || !prompts.canMake(units, false))
            break;
        const bool learnt = co_await count(units, tokens);
        if (!learnt)
            break;
    }
    co_return PromptChoice{slot, tokens, prompts.unitsFor(tokens)};
}

Task<RoundResult> RowPreparation::climb(int tokens, int streams)
{
    m_sweep.setActivity("Warming up", m_server.target().spec.key);
    const TrialSlot slot = m_sender.spareSlot(Role::WarmUp, tokens, streams);
    return m_sender.send({slot, {slot, tokens, m_sender.prompts.unitsFor(tokens)}, warmUpOutput});
}

Task<std::optional<QString>> RowPreparation::replay(const RoundResult& original)
{
    const TrialRecord& first = original.first();
    const TrialSlot before{first.cell, first.role, first.trial};
    RoundOrder order{before, {before, first.sentTokens, first.promptUnits}, warmUpOutput};
    order.slot.cell.mode = Mode::Cached;
    const RoundResult again = co_await m_sender.send(order);
    // Another client may have pushed the prompt out.
    const Findings findings = again.findings();
    for (const Finding& finding : findings) {
        if (finding.code == FindingCode::ReplayNotCached && !hasCode(findings, FindingCode::Contended))
            co_return "A replay during the warm-up was processed afresh. " + finding.detail;
    }
    co_return std::nullopt;
}

Task<bool> RowPreparation::count(int units, int tokens)
{
    PromptMaker& prompts = m_sender.prompts;
    std::optional<int> counted;
    if (prompts.kind == PromptKind::Text)
        counted = co_await m_server.dialect().countTokens(prompts.make(0, units, false).text);
    if (counted)
        co_return prompts.calibration.learn(units, *counted);
    // A bag of words grows evenly, so long prompts are worked out from short ones instead of paid for.
    if (tokens > secondRung && prompts.ownText.isEmpty() && prompts.calibration.reaches(secondRung * 3 / 4))
        co_return false;
    m_sweep.setActivity("Fitting the prompt", m_server.target().spec.key);
    const int tried = prompts.ownText.isEmpty() ? std::min(units, prompts.unitsFor(secondRung)) : units;
    const TrialSlot slot = m_sender.spareSlot(Role::Calibration, static_cast<int>(qint64{tokens} * tried / units));
    const RoundOrder order{slot, {slot, slot.cell.context, tried}, 1};
    co_await m_sender.send(order);
    co_return prompts.calibration.hasTried(units);
}

bool RowPreparation::allows(int tokens) const
{
    const std::optional<int> contextLimit =
        m_sweep.session().result(m_server.target().spec.key).visit->server.contextLimit;
    const PromptMaker& prompts = m_sender.prompts;
    return (!contextLimit || tokens + tokens / 8 + warmUpOutput <= *contextLimit) &&
           prompts.canMake(prompts.unitsFor(tokens), false);
}

} // namespace twinbench
