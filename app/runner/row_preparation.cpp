#include "app/runner/row_preparation.h"

#include "app/servers/meet_server.h"
#include "models/analysis/failure.h"
#include "models/analysis/identity.h"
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

/// A server that is gone or hung needs a restart, and a prompt that does not fit would fail again.
bool mayWorkNextTime(const RoundResult& round)
{
    const Ending ending = round.first().ending;
    return round.status == Status::Failed && ending != Ending::Stalled && ending != Ending::Unreachable &&
           !round.hasFinding(FindingCode::OutOfMemory) && !round.hasFinding(FindingCode::OverContext) &&
           !round.hasFinding(FindingCode::OtherModel);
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

QList<PromptKind> RowPreparation::formsToTry() const
{
    QList<PromptKind> kinds = m_server.dialect().traits.promptKinds;
    if (!m_sweep.promptText.isEmpty())
        kinds.removeAll(PromptKind::TokenIds);
    // A later launch begins with the form that the row has come to, so that it does not pay for the same lesson.
    const std::vector<RoundResult>& earlier = m_sweep.session().result(m_server.target().spec.key).preparation;
    if (!earlier.empty() && works(earlier.back().first()) && kinds.removeOne(earlier.back().first().promptKind))
        kinds.prepend(earlier.back().first().promptKind);
    return kinds;
}

Task<Observation> RowPreparation::tryForm(PromptKind kind, std::optional<qint64> patienceMs)
{
    m_sender.prompts.kind = kind;
    RoundRequest request = smallestRequest();
    request.outputTokens = 4;
    return m_sender.observe(request, patienceMs);
}

/// Chat has a route of its own, which may work where the other hangs.
Task<Observation> RowPreparation::getPastStall(Observation stalled, QList<PromptKind> kinds)
{
    const PromptKind kind = stalled.trials.front().promptKind;
    if (kind == PromptKind::Chat || !kinds.contains(PromptKind::Chat))
        co_return stalled;
    const Timeouts& timeouts = m_sweep.request().timeouts;
    const qint64 patienceMs = std::min(timeouts.prefillMs, timeouts.afterStallMs);
    const Observation chat = co_await tryForm(PromptKind::Chat, patienceMs);
    if (!works(chat.trials.front())) {
        m_sender.prompts.kind = kind;
        co_return stalled;
    }
    // The server may only have been slow to start.
    const Observation again = co_await tryForm(kind, patienceMs);
    if (works(again.trials.front()))
        co_return again;
    m_sender.prompts.kind = PromptKind::Chat;
    co_return chat;
}

Task<Observation> RowPreparation::findRequestForm()
{
    const QList<PromptKind> kinds = formsToTry();
    std::optional<Observation> best;
    RequestFields bestFields = RequestFields::All;
    static constexpr std::array fewerAndFewer{RequestFields::All, RequestFields::Standard, RequestFields::Least};
    for (const RequestFields fields : fewerAndFewer) {
        for (const PromptKind kind : kinds) {
            m_sender.fields = fields;
            const Observation tried = co_await tryForm(kind, std::nullopt);
            const TrialRecord& trial = tried.trials.front();
            if (trial.ending == Ending::Stalled)
                co_return co_await getPastStall(tried, kinds);
            // A reply that becomes part of a prompt is needed in the form that the prompt has.
            const bool lacksReplyIds = kind == PromptKind::TokenIds && kinds.size() > 1 &&
                                       m_sweep.plan.keepsReplies() && tried.firstReport.generated.ids.empty();
            if ((works(trial) && !lacksReplyIds) || trial.ending == Ending::Unreachable || trial.httpStatus == 401)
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
    m_sender.prompts.aimsAboveTier = m_server.dialect().traits.cachesLargeBlocks;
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
    const auto earlier = m_sweep.session().result(record.row).visit;
    const std::optional<QString> change = earlier ? weightsChange(earlier->server, record) : std::nullopt;
    m_foundOtherWeights = change.has_value();
    if (change)
        co_return Error{*change, "Put that model back, or start a new session."};
    record.firstTokenId = m_sender.prompts.ids.first;
    record.endTokenId = m_sender.prompts.ids.end;
    record.heldCacheBytes = first.heldCacheBytes;
    const RecordBody body = record;
    co_await m_sweep.record(body);
    co_await m_sender.store(std::move(first.trials));
    if (trial.ending == Ending::Stalled)
        co_return Error{text("The server took a request of a few tokens and never finished it. %1", trial.error),
                        "Check its log."};
    co_await learnTokensPerWord();
    co_return Result<>();
}

Task<> RowPreparation::learnTokensPerWord()
{
    // Two counts, far apart, give the tokens that each further word adds.
    const int units = m_sweep.promptText.isEmpty() ? 96 : 300;
    if (m_sender.prompts.kind != PromptKind::TokenIds && m_serverCounts && m_sender.prompts.canMake(units))
        co_await learnTokenCount(units, 128);
}

Task<bool> RowPreparation::tryNextForm(PromptKind earliest)
{
    PromptMaker& prompts = m_sender.prompts;
    const PromptMaker before = prompts;
    m_formsGivenUp << before.kind;
    for (const PromptKind kind : formsToTry()) {
        if (kind < std::max(earliest, before.kind) || m_formsGivenUp.contains(kind) || m_server.hasDied())
            continue;
        m_formsGivenUp << kind;
        prompts.kind = kind;
        RoundRequest request = smallestRequest();
        request.outputTokens = warmUpOutput;
        Observation tried = co_await m_sender.observe(request, m_sweep.request().timeouts.prefillMs);
        if (!works(tried.trials.front()))
            continue;
        prompts.calibration = PromptMaker(prompts.ownText).calibration;
        m_serverCounts = tried.trials.front().usage.promptTokens.has_value();
        co_await m_sender.store(std::move(tried.trials));
        co_await learnTokensPerWord();
        co_return true;
    }
    prompts = before;
    co_return false;
}

Task<std::optional<QString>> RowPreparation::warmUp()
{
    const RowSpec& spec = m_server.target().spec;
    const QList<int> tiers = m_sweep.plan.tiersOf(spec);
    const int smallest = std::min(tiers.first(), shortWarmUp);
    RoundResult round = co_await warmUpUntilItWorks(canSend(shortWarmUp) ? shortWarmUp : smallest);
    const bool mayBeTooLong = round.first().ending == Ending::ServerError || round.hasFinding(FindingCode::EmptyReply);
    if (round.status == Status::Failed && mayBeTooLong && round.first().cell.context > smallest)
        round = co_await warmUpUntilItWorks(smallest);
    if (mayWorkNextTime(round) && round.first().promptKind == PromptKind::TokenIds) {
        const bool hasOtherForm = co_await tryNextForm(PromptKind::Text);
        if (hasOtherForm)
            round = co_await warmUpUntilItWorks(round.first().cell.context);
    }
    if (round.status == Status::Failed)
        co_return std::nullopt;
    std::optional<QString> notCached = co_await proveCache(round);

    constexpr double longestSpareMs = 60'000;
    // A search launches many times for few trials, so its warm-up is no longer than its prompts.
    const int longest = m_sweep.plan.tune ? std::min(tiers.last(), longWarmUp) : longWarmUp;
    const double forecastMs = expectedTtftMs(m_sweep.session().result(spec.key), longest).value_or(0);
    const bool affordable = (tiers.last() >= longest || forecastMs < longestSpareMs) &&
                            (!m_sweep.plan.maxTtftS || forecastMs <= *m_sweep.plan.maxTtftS * 1000);
    if (longest > shortWarmUp && canSend(longest) && affordable) {
        round = co_await warmUpUntilItWorks(longest);
        // Some caches work in blocks that are longer than the short warm-up.
        if (notCached && round.status == Status::Accepted)
            notCached = co_await proveCache(round);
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

Task<RoundResult> RowPreparation::warmUpUntilItWorks(int tokens)
{
    const RoundResult round = co_await warmUpAt(tokens);
    if (!mayWorkNextTime(round) || m_server.hasDied())
        co_return round;
    co_return co_await warmUpAt(tokens);
}

Task<RoundResult> RowPreparation::replay(const RoundResult& original)
{
    const TrialRecord& first = original.first();
    const CellKey cell{first.cell.row, first.cell.context, Mode::Cached};
    RoundRequest request{workloadOf(cell, first.sentTokens, warmUpOutput).rounds.back(),
                         first.trial,
                         first.attempt,
                         {first.salt},
                         first.promptUnits};
    request.role = Role::WarmUp;
    return m_sender.send(request);
}

Task<std::optional<QString>> RowPreparation::proveCache(RoundResult original)
{
    RoundResult again = co_await replay(original);
    // What the server holds after a failure is unknown, so the second try has a new prompt.
    if (mayWorkNextTime(again) && !m_server.hasDied()) {
        original = co_await warmUpAt(original.first().cell.context);
        if (original.status != Status::Failed)
            again = co_await replay(original);
    }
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
