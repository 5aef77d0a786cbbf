#include "app/runner/row_runner.h"

#include "app/platform/monotonic_clock.h"
#include "models/analysis/visit_findings.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"
#include "models/predict/memory_need.h"
#include "models/schedule/obstacles.h"

#include <algorithm>

namespace twinbench {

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
    const auto earlier = result().visit;
    Result<> ready = co_await m_server.open();
    if (ready)
        ready = co_await m_preparation.sendFirstRequest();
    if (!ready) {
        giveUp(ready.error());
        co_return;
    }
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

/// A warm-up or a sizing that ran out of memory must not leave a broken server for the first trial.
Task<> RowRunner::recoverFromPreparation()
{
    const std::vector<RoundResult>& rounds = result().preparation;
    const auto fresh =
        rounds.begin() + std::min(std::exchange(m_preparationSeen, std::ssize(rounds)), std::ssize(rounds));
    const auto ranOut = std::find_if(fresh, rounds.end(), [&](const RoundResult& round) {
        return round.streams.front().visit == result().visit && round.hasFinding(FindingCode::OutOfMemory) &&
               round.first().role != Role::Primer;
    });
    if (ranOut != rounds.end())
        co_await recover(*ranOut);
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
    const bool measured = request.role == Role::Measure;
    if (measured && m_sweep.plan.cooldownS > 0) {
        m_sweep.setActivity("Cooling down", m_row.key);
        co_await m_sweep.clock().rest(qRound64(m_sweep.plan.cooldownS * 1000));
    }
    co_await m_sweep.waitWhilePaused();
    if (measured)
        m_sweep.setActivity("Measuring", m_row.key, request.cell);
    else
        m_sweep.setActivity(request.role == Role::Primer ? "Filling the cache" : "Checking for drift", m_row.key);
    const RoundResult round = co_await m_sender.send(request);
    m_row.noteRound(round);
    // The next cold start makes a server of its own, so there is nothing to bring back.
    if (round.status == Status::Failed && !request.startsCold)
        co_await recover(round);
}

Task<> RowRunner::recover(RoundResult failed)
{
    constexpr int mostRestarts = 12;
    const bool brokeOff = std::any_of(failed.streams.begin(), failed.streams.end(), [](const TrialResult& stream) {
        return stream.record->ending != Ending::Complete && stream.record->httpStatus < 400;
    });
    // After an error of the GPU, both main servers stay up and refuse every request.
    const bool ranOutOfMemory = failed.hasFinding(FindingCode::OutOfMemory);
    const bool isLaunched = m_server.target().server.isLaunched();
    const int status = failed.first().httpStatus;
    const bool mayBeBroken = ranOutOfMemory || (isLaunched && (status >= 500 || status == 404));
    QString why = failed.first().error;
    bool isUpButBroken = false;
    if (!m_server.hasDied()) {
        if (!brokeOff && !mayBeBroken)
            co_return;
        m_sweep.setActivity("Waiting for the server", m_row.key);
        const RoundRequest request = m_preparation.smallestRequest();
        const RoundResult answer = co_await m_sender.send(request);
        const Ending ending = answer.first().ending;
        isUpButBroken = !m_server.hasDied() && (isLaunched || ranOutOfMemory) &&
                        (ending == Ending::ServerError || ending == Ending::Cut);
        if (!m_server.hasDied() && !isUpButBroken && ending != Ending::Stalled && ending != Ending::Unreachable)
            co_return;
        why = isUpButBroken ? why : answer.first().error;
    }
    ++m_row.deathsAtTier[failed.first().cell.context];
    const QString what = ranOutOfMemory  ? "ran out of memory " + whereInTheSweep(failed)
                         : isUpButBroken ? "refused even the smallest request"
                                         : "stopped answering";
    if (isUpButBroken && !isLaunched) {
        giveUp({text("The server %1, and has refused every request since. %2", what, why),
                "Restart it, and resume the session."});
        co_return;
    }
    bool restartable = isLaunched;
    if (!restartable)
        restartable = co_await comesBack();
    if (!restartable || ++m_restarts > mostRestarts) {
        giveUp({text("The server %1. %2", what, why), "Resume the session when it works again."});
        co_return;
    }
    const QString advice = ranOutOfMemory && isLaunched ? gpuLimitAdvice(m_server.target().machine) : QString();
    emit m_sweep.warned(text("%1: the server %2. It %3, and the row goes on from a new warm-up. %4", result().title(),
                             what, isLaunched ? "is restarted" : "is back", advice)
                            .trimmed());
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
