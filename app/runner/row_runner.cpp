#include "app/runner/row_runner.h"

#include "app/platform/monotonic_clock.h"
#include "app/runner/play_runner.h"
#include "models/analysis/failure.h"
#include "models/analysis/identity.h"
#include "models/analysis/visit_findings.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"
#include "models/predict/memory_need.h"
#include "models/schedule/obstacles.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr int mostRestarts = 12;

enum class Condition { Well, Refusing, Hung, Gone };

/// What the answer to a request of one token says of a server. `isSuspect`: any failure means that it is broken.
Condition conditionShownBy(const TrialRecord& answer, bool isSuspect)
{
    if (answer.ending == Ending::Stalled)
        return Condition::Hung;
    if (answer.ending == Ending::Unreachable || (answer.httpStatus == 503 && !isSuspect))
        return Condition::Gone;
    // mlx_lm.server answers 404 once its generation thread has died.
    const bool refuses = isSuspect ? answer.ending == Ending::ServerError || answer.ending == Ending::Cut
                                   : answer.httpStatus == 404 || answer.httpStatus == 500;
    return refuses ? Condition::Refusing : Condition::Well;
}

/// The rounds that are part of a trial, although they are not pooled.
bool isRecoveredWhenSent(const RoundResult& round)
{
    const Role role = round.first().role;
    return role == Role::Primer || round.first().isStepOfPass() || role == Role::CrossCheck;
}

QString activityOf(const RoundRequest& request)
{
    switch (request.role) {
    case Role::Primer:
        return "Filling the cache";
    case Role::Sentinel:
        return "Checking for drift";
    case Role::CrossCheck:
        return "Measuring an ordinary trial to check the pass";
    default:
        return "Measuring";
    }
}

} // namespace

RowRunner::RowRunner(Sweep& sweep, SweepWatch& watch, const RowTarget& target, OpenRow& row)
    : m_sweep(sweep), m_watch(watch), m_row(row), m_server(sweep, target), m_sender(sweep, m_server, row.prompts),
      m_preparation(sweep, m_server, m_sender)
{
}

Task<> RowRunner::open()
{
    m_row.exceededBudget = m_server.target().exceededBudget;
    if (m_row.exceededBudget) {
        const int tokens = m_sweep.plan.tiersOf(m_server.target().spec).value(0) + m_sweep.plan.outputTokens;
        emit m_sweep.warned(text("%1 was not loaded. At its smallest tier, %2", result().title(),
                                 m_row.exceededBudget->excess(tokens, 1)->detail));
        co_return;
    }
    m_row.warmedUp = false;
    m_scorer.reset();
    const auto earlier = result().visit;
    Result<> ready = co_await m_server.open();
    if (ready)
        ready = co_await m_preparation.sendFirstRequest();
    if (!ready) {
        giveUp(ready.error());
        if (m_preparation.foundOtherWeights())
            m_row.gaveUpAs = FindingCode::OtherModel;
        co_return;
    }
    m_confirmedThrough = m_sweep.session().lastNumber();
    m_confirmedAtUs = m_lastRoundEndedUs = monotonicUs();
    m_hasUnconfirmedTrials = false;
    m_row.noColdStart = m_server.whyNoColdStart();
    m_watch.serverChanged(m_server);
    if (!earlier || earlier->run != result().visit->run) {
        for (const Finding& finding : visitFindings(*result().visit, earlier ? *earlier : *result().visit))
            emit m_sweep.warned(text("%1: %2", result().title(), finding.detail));
    }
}

Task<> RowRunner::warmUp()
{
    const QString cost = "The first trials may be slow, so the figures will be marked as not warmed up.";
    bool completed = false;
    if (!m_sweep.request().skipsWarmUps)
        completed = co_await m_sweep.unlessSkipped(cost, sendWarmUps());
    m_row.warmedUp = true;
    m_sender.warmUp = completed ? m_watch.afterWarmUp(m_row.key) : WarmUpFacts{.skipped = true};
    co_await m_sweep.waitWhilePaused();
    co_await recoverFromPreparation();
}

/// A warm-up or a sizing that ran out of memory, hung or killed the server must not leave a broken server for the first
/// trial.
Task<> RowRunner::recoverFromPreparation()
{
    const std::vector<RoundResult>& rounds = result().preparation;
    const auto fresh =
        rounds.begin() + std::min(std::exchange(m_preparationSeen, std::ssize(rounds)), std::ssize(rounds));
    const auto ranOut = std::find_if(fresh, rounds.end(), [&](const RoundResult& round) {
        return round.streams.front().visit == result().visit && round.hasFinding(FindingCode::OutOfMemory) &&
               !isRecoveredWhenSent(round);
    });
    // If it always breaks there, the trials go ahead without, since a smaller tier may work.
    constexpr int mostBrokenPreparations = 2;
    const bool endedBadly = fresh != rounds.end() && !isRecoveredWhenSent(rounds.back()) &&
                            (rounds.back().first().ending == Ending::Stalled || m_server.hasDied());
    if (ranOut != rounds.end())
        co_await recover(*ranOut);
    else if (endedBadly && ++m_brokenPreparations < mostBrokenPreparations)
        co_await recover(rounds.back());
}

Task<> RowRunner::sendWarmUps()
{
    m_row.replayNotCached = co_await m_preparation.warmUp();
}

Task<> RowRunner::fitPrompt(int tokens)
{
    m_row.fittedLengths << tokens;
    const QString cost = "The prompt's length may miss its tier. If it does, the figures will be marked.";
    co_await m_sweep.unlessSkipped(cost, m_preparation.fitPrompt(tokens));
    co_await recoverFromPreparation();
}

Task<> RowRunner::send(RoundRequest request)
{
    const bool isBetweenTiers = request.role == Role::Step || request.role == Role::EmptyStep;
    const bool measured = request.role == Role::Measure || isBetweenTiers;
    // A pass is one trial, so it has no rest between its steps.
    if (measured && !request.base && m_sweep.plan.cooldownS > 0) {
        m_sweep.setActivity("Cooling down", m_row.key);
        co_await m_sweep.clock().rest(qRound64(m_sweep.plan.cooldownS * 1000));
    }
    co_await m_sweep.waitWhilePaused();
    std::optional<CellKey> shown = measured ? std::optional(request.cell) : std::nullopt;
    if (isBetweenTiers) {
        const QList<int> tiers = m_sweep.plan.tiersOf(m_server.target().spec);
        shown->context = *std::upper_bound(tiers.begin(), tiers.end(), request.cell.context);
    }
    m_sweep.setActivity(activityOf(request), m_row.key, shown);
    // A server can be swapped unseen in a second's break. Between quick trials, asking each time would only add load.
    constexpr qint64 shortestBreakUs = 1'000'000;
    constexpr qint64 longestUnconfirmedUs = 10'000'000;
    const bool followsBreak = m_sweep.plan.cooldownS > 0 || monotonicUs() - m_lastRoundEndedUs > shortestBreakUs;
    std::optional<PlayRunner> play;
    if (plays(request.cell.mode))
        play.emplace(m_sweep, m_server, m_sender, request);
    Task<RoundResult> sending = play ? play->run() : m_sender.send(request);
    RoundResult round = co_await std::move(sending);
    // Of a play, only its last turn says what state the server is in.
    if (play)
        round = RoundResult{{round.streams.back()}, round.status};
    m_row.noteRound(round);
    if (round.first().isStepOfPass())
        warnOfFallback();
    m_hasUnconfirmedTrials = true;
    // The next cold start makes a server of its own, so there is nothing to bring back.
    if (round.status == Status::Failed && !request.startsCold)
        co_await recover(round);
    const bool isDue = followsBreak || request.startsCold || round.status != Status::Accepted ||
                       monotonicUs() - m_confirmedAtUs > longestUnconfirmedUs;
    if (isDue) {
        const std::optional<QString> change = co_await checkIdentity();
        if (change)
            co_await restart(*change + " The trials since it was last asked do not count.");
    }
    m_lastRoundEndedUs = monotonicUs();
}

Task<> RowRunner::score(step::Score step)
{
    co_await m_sweep.waitWhilePaused();
    const CellKey cell = step.due.cell;
    m_sweep.setActivity(step.due.reference == cell.row ? "Reading the reference" : "Scoring", m_row.key, cell);
    if (!m_scorer)
        m_scorer.emplace(m_sweep, m_server);
    const PassageScorer::Outcome outcome = co_await m_scorer->score(step);
    // Asked before the passage is stored, so that none is ever on record from other weights.
    m_hasUnconfirmedTrials = true;
    const std::optional<QString> change = co_await checkIdentity();
    if (change) {
        co_await restart(*change + " The passage since it was last asked does not count.");
    } else if (const auto* record = std::get_if<PassageRecord>(&outcome)) {
        const RecordBody body = *record;
        co_await m_sweep.record(body);
    } else {
        m_row.unscored.emplace(cell.context, std::get<Finding>(outcome));
    }
}

void RowRunner::warnOfFallback()
{
    const QString fallback = result().steps.back().evidence.fallback;
    if (!fallback.isEmpty() && std::exchange(m_toldFallback, fallback) != fallback) {
        emit m_sweep.warned(
            text("%1: the server does not keep a prompt between steps. %2", result().title(), fallback));
    }
}

Task<> RowRunner::close(RowServer::Closing closing)
{
    // After Stop, somebody is waiting.
    constexpr qint64 afterStopMs = 300;
    const std::optional<QString> change =
        co_await checkIdentity(closing == RowServer::Closing::AfterStop ? afterStopMs : HttpClient::usualTimeoutMs);
    if (change)
        emit m_sweep.warned(text("%1: %2 The trials since it was last asked do not count.", result().title(), *change));
    co_await m_server.close(closing);
}

Task<std::optional<QString>> RowRunner::checkIdentity(qint64 timeoutMs)
{
    if (!m_hasUnconfirmedTrials || m_row.gaveUp || m_server.hasDied())
        co_return std::nullopt;
    const TextMap now = co_await m_server.identity(timeoutMs);
    // A server that tells nothing just now has confirmed nothing.
    if (now.isEmpty() && !result().visit->server.identity.isEmpty())
        co_return std::nullopt;
    const std::optional<QString> change = identityChange(result().visit->server.identity, now);
    if (change)
        m_sweep.write({IdentityRecord{m_row.key, m_confirmedThrough, now}});
    m_confirmedThrough = m_sweep.session().lastNumber();
    m_confirmedAtUs = monotonicUs();
    m_hasUnconfirmedTrials = false;
    co_return change;
}

Task<> RowRunner::recover(RoundResult failed)
{
    const auto anyStream = [&](auto holds) {
        return std::any_of(failed.streams.begin(), failed.streams.end(),
                           [&](const TrialResult& stream) { return holds(*stream.record); });
    };
    const bool broke = anyStream([](const TrialRecord& trial) { return brokeOff(trial) && trial.httpStatus < 400; });
    // After an error of the GPU, both main servers stay up and refuse every request.
    const bool ranOutOfMemory = failed.hasFinding(FindingCode::OutOfMemory);
    const bool isLaunched = m_server.target().server.isLaunched();
    const int status = failed.first().httpStatus;
    const bool mayBeBroken = ranOutOfMemory || (isLaunched && (status >= 500 || status == 404));
    if (anyStream(chokedOnTokenIds)) {
        const bool changed = co_await changeForm(PromptKind::Text, failed.first().error);
        if (changed)
            co_return;
    }
    Condition condition = Condition::Gone;
    QString why = failed.first().error;
    if (!m_server.hasDied()) {
        if (!broke && !mayBeBroken)
            co_return;
        const RoundResult answer = co_await askForOneToken(failed.hasFinding(FindingCode::Stalled));
        condition =
            m_server.hasDied() ? Condition::Gone : conditionShownBy(answer.first(), isLaunched || ranOutOfMemory);
        // A server that answers one token and stalls on a short warm-up may do better on its other route.
        if (condition == Condition::Well && failed.first().role == Role::WarmUp &&
            failed.first().ending == Ending::Stalled)
            co_await changeForm(PromptKind::Chat, why);
        if (condition == Condition::Well)
            co_return;
        why = condition == Condition::Refusing && ranOutOfMemory ? why : answer.first().error;
    }
    ++m_row.deathsAtTier[failed.first().cell.context];
    const QString what = ranOutOfMemory                     ? "ran out of memory " + whereInTheSweep(failed)
                         : condition == Condition::Refusing ? "refused even the smallest request"
                                                            : "stopped answering";
    if (!isLaunched && condition != Condition::Gone) {
        giveUp({condition == Condition::Hung
                    ? "The server has hung: it still takes requests, but did not answer one for a single token."
                    : text("The server %1, and has refused every request since. %2", ranOutOfMemory ? what : "failed",
                           why),
                "Restart it, and resume the session."});
        co_return;
    }
    bool restartable = isLaunched;
    if (!restartable)
        restartable = co_await comesBack();
    if (!restartable || m_restarts >= mostRestarts) {
        giveUp({text("The server %1. %2", what, why), "Resume the session when it works again."});
        co_return;
    }
    const QString advice = ranOutOfMemory && isLaunched ? gpuLimitAdvice(m_server.target().machine) : QString();
    co_await restart(text("the server %1. It %2, and the row goes on from a new warm-up. %3", what,
                          isLaunched ? "is restarted" : "is back", advice));
}

Task<bool> RowRunner::changeForm(PromptKind earliest, QString why)
{
    const bool hasOtherForm = co_await m_preparation.tryNextForm(earliest);
    if (!hasOtherForm)
        co_return false;
    emit m_sweep.warned(text("%1: a request failed, so the row goes on with %2 prompts. %3", result().title(),
                             nameOf(m_row.prompts.kind), why));
    m_row.warmedUp = false;
    m_row.lastRound.reset();
    m_row.fittedLengths.clear();
    co_return true;
}

Task<RoundResult> RowRunner::askForOneToken(bool afterStall)
{
    constexpr qint64 waitBeforeAskingAgainMs = 1000;
    m_sweep.setActivity("Waiting for the server", m_row.key);
    const Timeouts& timeouts = m_sweep.request().timeouts;
    // After any other failure, the server may be loading its model anew.
    const auto patienceMs =
        afterStall ? std::optional(std::min(timeouts.prefillMs, timeouts.afterStallMs)) : std::nullopt;
    const RoundResult answer = co_await m_sender.send(m_preparation.smallestRequest(), patienceMs);
    if (m_server.target().server.isLaunched() || conditionShownBy(answer.first(), false) != Condition::Refusing)
        co_return answer;
    co_await m_sweep.clock().rest(waitBeforeAskingAgainMs);
    co_return co_await m_sender.send(m_preparation.smallestRequest(), patienceMs);
}

Task<> RowRunner::restart(QString warning)
{
    emit m_sweep.warned(text("%1: %2", result().title(), warning).trimmed());
    if (++m_restarts > mostRestarts) {
        giveUp({"The server keeps changing its engine or weights.", "Resume the session when it has settled."});
        co_return;
    }
    // The new visit's own account is held against the row's.
    m_hasUnconfirmedTrials = false;
    co_await m_server.close(RowServer::Closing::EndOfRow);
    co_await m_watch.afterServerDeath();
    co_await open();
}

Task<bool> RowRunner::comesBack()
{
    const qint64 deadlineUs = monotonicUs() + m_sweep.request().timeouts.comebackMs * 1000;
    while (true) {
        const HttpReply reply = co_await m_server.client().get("/v1/models");
        if (reply.status != 0 && reply.status != 503)
            co_return true;
        if (monotonicUs() >= deadlineUs)
            co_return false;
        co_await sleepFor(250);
    }
}

void RowRunner::giveUp(Error why)
{
    why.cause = redacted(why.cause, m_sweep.secrets);
    m_row.gaveUp = std::move(why);
}

} // namespace twinbench
