#include "app/runner/runner.h"

#include "models/analysis/visit_findings.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"
#include "models/schedule/due_trials.h"

#include <algorithm>

namespace twinbench {
namespace {

bool isOnThisMachine(const RowTarget& target)
{
    return target.endpoint.isLoopback();
}

/// A server on another host has none of this machine's facts.
MachineIdentity machineOf(const QList<RowTarget>& targets, MachineIdentity own, const QString& name)
{
    if (!targets.isEmpty() && std::none_of(targets.begin(), targets.end(), isOnThisMachine))
        return {name.isEmpty() ? targets.first().endpoint.host : name};
    own.name = name.isEmpty() ? own.name : name;
    return own;
}

} // namespace

Runner::Runner(RunRequest request) : m_sweep(std::move(request))
{
    connect(&m_sweep, &Sweep::broke, this, [this](const Error& error) {
        conclude({m_begun ? RunOutcome::Kind::Broken : RunOutcome::Kind::NotStarted, error});
    });
}

void Runner::start()
{
    m_task = run();
    m_task.start();
}

Task<> Runner::run()
{
    m_sweep.setActivity("Checking the plan");
    const Result<> prepared = co_await m_prepared.prepare();
    if (!prepared) {
        conclude({RunOutcome::Kind::NotStarted, prepared.error()});
        co_return;
    }
    const auto lastEnd = m_sweep.session().end();
    if (m_prepared.targets.isEmpty() && !m_sweep.request().plan && lastEnd && lastEnd->reason == RunEnd::Finished) {
        emit m_sweep.warned("Nothing is left to measure.");
        conclude({});
        co_return;
    }
    co_await recordStart();
    m_watch.emplace(m_sweep, std::any_of(m_prepared.targets.cbegin(), m_prepared.targets.cend(), isOnThisMachine));
    if (!std::ranges::all_of(m_prepared.targets,
                             [](const RowTarget& target) { return target.exceededBudget.has_value(); }) ||
        m_prepared.targets.isEmpty())
        co_await m_watch->beforeSweep();

    for (const RowTarget& target : std::as_const(m_prepared.targets))
        m_state.rows << target.spec.key;
    while (!m_concluded) {
        m_state.now = m_sweep.clock().now();
        Task<> step =
            std::visit([this](auto next) { return carryOut(std::move(next)); }, nextStep(m_sweep.session(), m_state));
        co_await step;
    }
}

Task<> Runner::recordStart()
{
    const Session& session = m_sweep.session();
    const QString name = m_sweep.request().machineName;
    RunRecord run;
    run.startedAt = m_sweep.clock().now();
    run.programVersion = TWINBENCH_VERSION;
    run.seed = m_sweep.seed;
    run.machine = machineOf(m_prepared.targets, m_prepared.machine, name.isEmpty() ? session.machine().name : name);
    run.promptFileHash = m_prepared.promptFileHash;
    if (const auto change = machineChange(session.machine(), run.machine); change && !session.runs().isEmpty())
        emit m_sweep.warned(*change);
    std::vector<RecordBody> bodies;
    Plan stored = withoutSecrets(m_sweep.plan);
    stored.traceTokens = 0;
    if (stored != session.plan())
        bodies.emplace_back(PlanRecord{stored});
    bodies.emplace_back(run);
    co_await m_sweep.record(std::move(bodies));
    m_begun = true;
}

Task<> Runner::carryOut(step::Open open)
{
    if (std::exchange(m_anyRowOpened, true))
        co_await m_watch->betweenRows();
    m_state.triedClosingCheck |= open.errand.isClosingCheck;
    const auto target = std::find_if(m_prepared.targets.cbegin(), m_prepared.targets.cend(),
                                     [&](const RowTarget& each) { return each.spec.key == open.row; });
    m_state.open = OpenRow{open.row, open.errand, PromptMaker(m_sweep.promptText)};
    m_row.emplace(m_sweep, *m_watch, *target, *m_state.open);
    const auto before = m_sweep.session().result(open.row).visit;
    co_await m_row->open();
    m_anyRowBegun |= m_sweep.session().result(open.row).visit != before;
}

Task<> Runner::carryOut(step::LeaveOut leaveOut)
{
    std::vector<RecordBody> skips;
    for (const auto& [cell, reason] : leaveOut.cells) {
        m_state.leftOut.insert(cell);
        if (const CellResult* known = m_sweep.session().cell(cell); !known || known->skip != reason)
            skips.emplace_back(SkipRecord{cell, nameOf(reason.code), reason.detail});
    }
    if (!skips.empty())
        co_await m_sweep.record(std::move(skips));
}

Task<> Runner::carryOut(step::BeginStage begin)
{
    const RecordBody body = begin.stage;
    co_await m_sweep.record(body);
}

Task<> Runner::carryOut(step::Close)
{
    const Plan& plan = m_sweep.plan;
    const RowResult& row = m_sweep.session().result(m_state.open->key);
    if (const int count = cellsShortOfPrecision(plan, row); count > 0 && !m_state.open->errand.isClosingCheck) {
        emit m_sweep.warned(text("%1: %2 did not come within ±%3% in %4. Allow more trials, or quieten the machine.",
                                 row.title(), counted(count, "cell"), plan.repeatUntil->withinPercent,
                                 counted(plan.repeatUntil->maxTrials, "trial")));
    }
    if (const std::optional<Error>& error = m_state.open->gaveUp) {
        m_firstRowError = m_firstRowError.value_or(*error);
        // If the only row or a search's baseline never began, this is the run's own error, and is shown as that.
        if (m_anyRowBegun || (m_prepared.targets.size() > 1 && !plan.tune))
            emit m_sweep.warned(text("%1: %2", row.title(), error->message()));
    }
    m_sweep.setActivity("Finishing this model", row.spec.key);
    co_await m_row->close(RowServer::Closing::EndOfRow);
    m_row.reset();
    m_state.open.reset();
}

Task<> Runner::carryOut(step::Finish finish)
{
    m_ranOutOfTime = finish.outOfTime;
    // A search says in its answer what it had no time for.
    if (m_ranOutOfTime && !m_sweep.plan.tune)
        emit m_sweep.warned("The time to finish by leaves no room for the remaining trials. A resume measures them.");
    if (!m_anyRowBegun && m_firstRowError)
        conclude({RunOutcome::Kind::NotStarted, *m_firstRowError});
    else
        conclude({});
    co_return;
}

void Runner::conclude(const RunOutcome& outcome)
{
    if (std::exchange(m_concluded, true))
        return;
    const auto takeOver = [this, outcome] {
        m_task = tidyUp(outcome);
        m_task.start();
    };
    QMetaObject::invokeMethod(this, takeOver, Qt::QueuedConnection);
}

Task<> Runner::tidyUp(RunOutcome outcome)
{
    using Kind = RunOutcome::Kind;
    m_watch.reset();
    if (m_row)
        co_await m_row->close(RowServer::Closing::AfterStop);
    m_row.reset();
    m_sweep.machineLock.reset();
    const bool isUnwanted = m_begun && outcome.kind == Kind::Stopped && !m_sweep.request().keepsEmptySession &&
                            !hasMeasuredTrial(m_sweep.session());
    const bool hasNothing = !m_sweep.request().resume && (outcome.kind == Kind::NotStarted || !m_begun || isUnwanted);
    if (!hasNothing && m_begun && outcome.kind != Kind::Broken) {
        const RunEnd reason = outcome.kind != Kind::Finished ? RunEnd::Stopped
                              : m_ranOutOfTime               ? RunEnd::OutOfTime
                                                             : RunEnd::Finished;
        connect(&m_sweep, &Sweep::broke, this, [&outcome](const Error& error) { outcome = {Kind::Broken, error}; });
        m_sweep.write({EndRecord{reason, m_sweep.clock().now()}});
    }
    m_sweep.closeFile(outcome, hasNothing);
    outcome.error.cause = redacted(outcome.error.cause, m_sweep.secrets);
    emit finished(outcome);
}

} // namespace twinbench
