#include "app/runner/row_sweep.h"

#include "app/platform/monotonic_clock.h"
#include "models/analysis/visit_findings.h"
#include "models/common/text.h"
#include "models/plan/fit.h"
#include "models/plan/secrets.h"
#include "models/schedule/forecast.h"

#include <algorithm>

namespace twinbench {
namespace {

bool repeats(Mode mode)
{
    return mode == Mode::Cached || mode == Mode::FollowUp;
}

bool isDue(const Sweep& sweep, const RowSpec& row, const CellKey& cell, TrialRange trials)
{
    const int last = std::min(trials.last, mostTrials(sweep.plan, row));
    for (int trial = trials.first; trial <= last && !sweep.leftOut.contains(cell); ++trial) {
        if (dueAttempt(sweep.plan, row, *sweep.session().cell(cell), trial))
            return true;
    }
    return false;
}

} // namespace

bool hasWork(const Sweep& sweep, const RowSpec& row, TrialRange trials)
{
    const QList<CellKey> cells = sweep.plan.cellsOf(row);
    return std::any_of(cells.begin(), cells.end(),
                       [&](const CellKey& cell) { return isDue(sweep, row, cell, trials); });
}

RowSweep::RowSweep(Sweep& sweep, SweepWatch& watch, RowServer& server, TrialRange trials)
    : m_sweep(sweep), m_watch(watch), m_server(server), m_row(server.target().spec), m_trials(trials),
      m_sender(sweep, server), m_preparation(sweep, server, m_sender)
{
    m_trials.last = std::min(trials.last, mostTrials(sweep.plan, m_row));
    for (const Mode mode : {Mode::Uncached, Mode::Cached, Mode::FollowUp}) {
        if (sweep.plan.modes.contains(mode))
            m_warmModes << mode;
    }
}

Task<Result<>> RowSweep::run()
{
    co_await beginVisit();
    const QList<Mode> coldModes(m_sweep.plan.modes.contains(Mode::ColdStart) ? 1 : 0, Mode::ColdStart);
    const QList<QList<Mode>> phases = QList<QList<Mode>>() << m_warmModes << coldModes;
    for (const QList<Mode>& modes : phases) {
        co_await measureTrials(modes);
        // Trials under another window fall due again only once their cell has one under this.
        co_await measureTrials(modes);
        if (std::exchange(m_opened, false))
            co_await measureSmallest();
        m_warmModes.clear();
    }
    warnOfMissedPrecision();
    if (!m_gaveUp)
        co_return Result<>();
    m_gaveUp->cause = redacted(m_gaveUp->cause, m_sweep.secrets);
    const QList<CellKey> cells = m_sweep.plan.cellsOf(m_row);
    const TrialRange all;
    for (const CellKey& cell : cells) {
        if (isDue(m_sweep, m_row, cell, all))
            co_await m_sweep.leaveOut(cell, FindingCode::ServerError, m_gaveUp->cause.trimmed());
    }
    co_return *m_gaveUp;
}

void RowSweep::warnOfMissedPrecision()
{
    const Plan& plan = m_sweep.plan;
    const auto count = std::count_if(result().cells.begin(), result().cells.end(), [&](const CellResult& cell) {
        return lacksPrecision(plan, cell) && cell.rounds.back().first().trial >= plan.repeatUntil->maxTrials;
    });
    if (count > 0) {
        emit m_sweep.warned(text("%1: %2 did not come within ±%3% in %4. Allow more trials, or quieten the machine.",
                                 result().title(), counted(count, "cell"), plan.repeatUntil->withinPercent,
                                 counted(plan.repeatUntil->maxTrials, "trial")));
    }
}

Task<> RowSweep::beginVisit()
{
    m_primed.reset();
    const auto earlier = result().visit;
    Result<> ready = co_await m_server.open();
    if (ready)
        ready = co_await m_preparation.probe();
    if (!ready) {
        m_gaveUp = ready.error();
        co_return;
    }
    m_watch.serverChanged(m_server);
    if (!earlier || earlier->run != result().visit->run) {
        for (const Finding& finding : visitFindings(*result().visit, earlier ? *earlier : *result().visit))
            emit m_sweep.warned(text("%1: %2", result().title(), finding.detail));
    }
    co_await leaveOutHopeless();
    if (m_warmModes.isEmpty() || !hasWork(m_sweep, m_row, m_trials))
        co_return;
    m_notCached = co_await m_preparation.warmUp();
    co_await m_watch.afterWarmUp(m_row.key);
    co_await leaveOutHopeless();
}

/// At once rather than when their turn comes, so that the grid and the time left are right from the start.
Task<> RowSweep::leaveOutHopeless()
{
    const QList<CellKey> cells = m_sweep.plan.cellsOf(m_row);
    for (const CellKey& cell : cells) {
        const auto reason = isDue(m_sweep, m_row, cell, m_trials) ? obstacle(cell) : std::nullopt;
        if (reason && reason->code != FindingCode::TooSlow)
            co_await m_sweep.leaveOut(cell, reason->code, reason->detail);
    }
}

Task<> RowSweep::measureTrials(QList<Mode> modes)
{
    for (int trial = m_trials.first; trial <= m_trials.last; ++trial) {
        const QList<TierLoad> order = orderOfTrial(m_sweep.plan, m_row, trial, m_sweep.seed);
        for (const TierLoad load : order)
            co_await measureTier(load, trial, modes);
    }
}

Task<> RowSweep::measureTier(TierLoad load, int trial, QList<Mode> modes)
{
    m_primed.reset();
    for (const Mode mode : modes) {
        const CellKey cell{m_row.key, load.tier, mode, load.streams};
        co_await measureCell(cell, trial);
    }
    if (std::exchange(m_failedSinceSmallest, false) && m_opened)
        co_await measureSmallest();
}

Task<> RowSweep::measureCell(CellKey cell, int trial)
{
    for (auto attempt = due(cell, trial); attempt; attempt = due(cell, trial)) {
        if (m_sweep.isOutOfTime(expectedRoundSeconds(result(), cell, m_sweep.plan.outputTokens).value_or(0)))
            break;
        if (const auto reason = obstacle(cell)) {
            co_await m_sweep.leaveOut(cell, reason->code, reason->detail);
            break;
        }
        // Drift is judged against the smallest tier as it was before anything else ran.
        if (cell.mode != Mode::ColdStart && !std::exchange(m_opened, true) && cell != smallestCell()) {
            co_await measureSmallest();
            continue;
        }
        const TrialSlot slot{cell, Role::Measure, trial, *attempt};
        const bool primes = repeats(cell.mode) && !m_primed;
        const TrialSlot source = primes ? m_sender.spareSlot(Role::Primer, cell.context, cell.concurrency) : slot;
        RoundOrder order{slot, m_primed.value_or(PromptChoice()), m_sweep.plan.outputTokens};
        if (primes || !repeats(cell.mode))
            order.prompt = co_await m_preparation.fit(source, *tokensFor(cell));
        if (obstacle(cell))
            continue;
        const RoundOrder primer{source, order.prompt, order.outputTokens};
        if (primes)
            co_await send(primer);
        if (!due(cell, trial) || obstacle(cell))
            continue;
        const RoundResult round = co_await send(order);
        // A retry repeats the pair, and after a follow-up the server holds more than the tier.
        const bool reusable = round.status != Status::Failed && (cell.mode == Mode::Uncached || !round.worthRetrying());
        m_primed = reusable && cell.mode != Mode::FollowUp ? std::optional(order.prompt) : std::nullopt;
    }
}

Task<> RowSweep::measureSmallest()
{
    const CellKey cell = smallestCell();
    if (m_gaveUp || obstacle(cell))
        co_return;
    const TrialSlot slot = m_sender.spareSlot(Role::Sentinel, cell.context);
    const PromptChoice prompt = co_await m_preparation.fit(slot, *tokensFor(cell));
    const RoundOrder order{slot, prompt, m_sweep.plan.outputTokens};
    co_await send(order);
    m_primed.reset();
    m_failedSinceSmallest = false;
}

Task<RoundResult> RowSweep::send(RoundOrder order)
{
    const bool measured = order.slot.role == Role::Measure;
    if (measured && m_sweep.plan.cooldownS > 0) {
        m_sweep.setActivity("Cooling down", m_row.key);
        co_await m_sweep.clock().rest(qRound64(m_sweep.plan.cooldownS * 1000));
    }
    co_await m_sweep.waitWhilePaused();
    if (measured)
        m_sweep.setActivity("Measuring", m_row.key, order.slot.cell);
    else
        m_sweep.setActivity(order.slot.role == Role::Primer ? "Filling the cache" : "Checking for drift", m_row.key);
    const RoundResult round = co_await m_sender.send(order);
    if (round.status == Status::Failed)
        co_await recover(round);
    co_return round;
}

Task<> RowSweep::recover(RoundResult failed)
{
    constexpr int mostRestarts = 12;
    m_failedSinceSmallest = true;
    const auto isCancelled = [](const TrialResult& stream) {
        return stream.record->ending != Ending::Complete && stream.record->httpStatus < 400;
    };
    const auto cancelled = std::find_if(failed.streams.begin(), failed.streams.end(), isCancelled);
    const bool died = m_server.process() && m_server.process()->hasDied();
    // Each cold start makes its own server.
    if (failed.first().cell.mode == Mode::ColdStart || (!died && cancelled == failed.streams.end()))
        co_return;
    QString why = failed.first().error;
    if (!died) {
        m_sweep.setActivity("Waiting for the server", m_row.key);
        const RoundOrder order = m_preparation.smallestRequest();
        const RoundResult answer = co_await m_sender.send(order);
        const bool gone = m_server.process() && m_server.process()->hasDied();
        if (!gone && answer.first().ending != Ending::Stalled && answer.first().ending != Ending::Unreachable)
            co_return;
        why = answer.first().error;
    }
    ++m_deathsAtTier[failed.first().cell.context];
    bool restartable = m_server.target().server.isLaunched();
    if (!restartable)
        restartable = co_await comesBack();
    if (!restartable || ++m_restarts > mostRestarts) {
        m_gaveUp = Error{text("The server stopped answering. %1", why), "Resume the session when it works again."};
        co_return;
    }
    emit m_sweep.warned(
        text("%1: the server stopped answering, so the row goes on from a new warm-up.", result().title()));
    co_await m_server.close();
    co_await m_watch.afterServerDeath();
    co_await beginVisit();
}

Task<bool> RowSweep::comesBack()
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

std::optional<int> RowSweep::due(const CellKey& cell, int trial) const
{
    if (m_gaveUp || m_sweep.leftOut.contains(cell))
        return std::nullopt;
    return dueAttempt(m_sweep.plan, m_row, *result().cell(cell), trial);
}

std::optional<int> RowSweep::tokensFor(const CellKey& cell) const
{
    return promptTokensFor(cell.context, cell.mode, m_sweep.plan.outputTokens, result().visit->server.contextLimit,
                           m_sender.prompts.headroom(cell.context));
}

std::optional<Finding> RowSweep::obstacle(const CellKey& cell) const
{
    const RowTarget& target = m_server.target();
    if (cell.mode == Mode::ColdStart && !target.noColdStart.isEmpty())
        return Finding{FindingCode::NoColdStart, target.noColdStart};
    if (cell.mode == Mode::ColdStart && m_row.setup.evict && !target.files)
        return Finding{FindingCode::NoColdStart,
                       "The weights cannot be evicted, since their file is not known on this machine."};
    const auto tokens = tokensFor(cell);
    if (!tokens) {
        // The window is kept small where memory would not hold a larger one.
        if (auto reason = forecastObstacle(m_sweep.session(), cell); reason && reason->code == FindingCode::TooBig)
            return reason;
        return Finding{FindingCode::TooBig, text("%1 prompt and %2 output tokens do not fit the window of %3.",
                                                 cell.context + (cell.mode == Mode::FollowUp ? followUpTokens : 0),
                                                 m_sweep.plan.outputTokens, *result().visit->server.contextLimit)};
    }
    if (const PromptMaker& prompts = m_sender.prompts;
        !prompts.canMake(prompts.unitsFor(*tokens), cell.mode == Mode::FollowUp)) {
        return Finding{FindingCode::TooBig,
                       text("The prompt file holds only about %1 tokens.",
                            qRound(static_cast<double>(prompts.ownText.size()) * prompts.calibration.tokensPerUnit()))};
    }
    if (repeats(cell.mode) && m_notCached)
        return Finding{FindingCode::ReplayNotCached, *m_notCached};
    auto forecast = forecastObstacle(m_sweep.session(), cell);
    if (!forecast && m_deathsAtTier.value(cell.context) >= 2)
        return Finding{FindingCode::ServerError, "The server died twice at this tier."};
    return forecast;
}

CellKey RowSweep::smallestCell() const
{
    return {m_row.key, m_sweep.plan.tiersOf(m_row).first(), Mode::Uncached, 1};
}

} // namespace twinbench
