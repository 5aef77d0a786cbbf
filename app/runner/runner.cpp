#include "app/runner/runner.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "models/analysis/visit_findings.h"
#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/plan/plan_check.h"
#include "models/plan/revision.h"
#include "models/plan/secrets.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRandomGenerator>

#include <algorithm>

namespace twinbench {
namespace {

QDateTime nextTime(const QDateTime& now, QTime time)
{
    const QDateTime today(now.date(), time);
    return today > now ? today : today.addDays(1);
}

bool isOnThisMachine(const RowTarget& target)
{
    return target.endpoint.isLoopback();
}

/// A server on another host has none of this machine's facts.
MachineIdentity machineOf(const QList<RowTarget>& targets, const QString& name)
{
    if (targets.isEmpty() || std::any_of(targets.begin(), targets.end(), isOnThisMachine))
        return thisMachine(name);
    return {name.isEmpty() ? targets.first().endpoint.host : name};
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
    const Result<> prepared = co_await prepare();
    if (!prepared) {
        conclude({RunOutcome::Kind::NotStarted, prepared.error()});
        co_return;
    }
    const auto lastEnd = m_sweep.session().end();
    if (m_targets.isEmpty() && !m_sweep.request().plan && lastEnd && lastEnd->reason == RunEnd::Finished) {
        emit m_sweep.warned("Nothing is left to measure.");
        conclude({});
        co_return;
    }
    co_await recordStart();
    m_watch.emplace(m_sweep, std::any_of(m_targets.cbegin(), m_targets.cend(), isOnThisMachine));
    co_await m_watch->beforeSweep();

    // With a time to finish by, every cell gets one trial before any gets a second.
    const auto finishBy = m_sweep.plan.finishBy;
    const QDateTime began = m_sweep.clock().now();
    int passes = 1;
    for (const RowSpec& row : std::as_const(m_sweep.plan.rows))
        passes = std::max(passes, finishBy ? mostTrials(m_sweep.plan, row) : 1);
    for (int pass = 1; pass <= passes; ++pass) {
        const TrialRange trials = finishBy ? TrialRange{pass, pass} : TrialRange();
        co_await sweepRows(trials);
        const TrialRange soFar{1, trials.last};
        while (m_watch->takeRemeasure())
            co_await sweepRows(soFar);
        if (finishBy)
            m_sweep.deadline = nextTime(began, *finishBy);
    }
    if (!m_anyRowBegun && !m_rowErrors.isEmpty())
        conclude({RunOutcome::Kind::NotStarted, m_rowErrors.first()});
    else
        conclude({});
}

Task<Result<>> Runner::prepare()
{
    const RunRequest& request = m_sweep.request();
    if (const Result<> taken = takePlan(); !taken)
        co_return taken;
    const Plan& plan = m_sweep.plan;
    const TrialRange all;
    for (const RowSpec& row : plan.rows) {
        if (plan.cellsOf(row).isEmpty() || (request.resume && !request.plan && !hasWork(m_sweep, row, all)))
            continue;
        const auto target = co_await findTarget(m_sweep.timingThread, plan, row, request.apiKeys);
        if (!target)
            co_return target.error();
        m_targets << *target;
        m_sweep.secrets << target->apiKey;
    }
    const auto staysWarm = [](const RowTarget& target) { return !target.noColdStart.isEmpty(); };
    if (plan.modes == QList{Mode::ColdStart} && !m_targets.isEmpty() &&
        std::all_of(m_targets.begin(), m_targets.end(), staysWarm)) {
        co_return Error{text("Cold starts cannot be measured: %1", m_targets.first().noColdStart),
                        "Let Twinbench start the server, with launch in a plan."};
    }
    tellRowsApart(m_targets, m_sweep.plan);
    if (request.resume)
        co_return Result<>();
    // Set aside, not emptied, since a first launch can still fail.
    if (const QString aside = request.sessionPath + ".replaced";
        request.replace && QFileInfo(request.sessionPath).isFile() && !isBeingWritten(request.sessionPath) &&
        QFile::rename(request.sessionPath, aside))
        m_replacedFile = aside;
    auto file = SessionFile::create(request.sessionPath, request.replace);
    if (!file)
        co_return file.error();
    m_sweep.file = std::move(*file);
    // The logs of a session that this one replaces.
    QDir logs(serverLogFolder(request.sessionPath), "*.log", QDir::NoSort, QDir::Files);
    for (const QString& name : request.replace ? logs.entryList() : QStringList())
        logs.remove(name);
    co_return Result<>();
}

Result<> Runner::takePlan()
{
    const RunRequest& request = m_sweep.request();
    if (request.resume) {
        auto file = SessionFile::open(request.sessionPath);
        if (!file)
            return file.error();
        m_sweep.file = std::move(*file);
        if (m_sweep.session().isImported())
            return Error{text("%1 was imported, so it cannot be resumed.", request.sessionPath),
                         "Run a plan of your own."};
        if (!m_sweep.file->damage().isEmpty())
            emit m_sweep.warned(m_sweep.file->damage());
    }
    m_sweep.plan = request.plan ? *request.plan : request.resume ? m_sweep.session().plan() : Plan();
    m_sweep.secrets = secretsIn(m_sweep.plan) + request.apiKeys.values();
    m_sweep.seed = request.seed.value_or(QRandomGenerator::system()->generate64());
    if (auto checked = checkPlan(m_sweep.plan); !checked)
        return checked;
    if (request.resume && request.plan) {
        const Session& session = m_sweep.session();
        QList<RowSpec> measured = session.rows();
        measured.removeIf([&](const RowSpec& row) { return !session.result(row.key).visit; });
        if (auto checked = checkRevision(session.plan(), measured, withoutSecrets(m_sweep.plan)); !checked)
            return checked;
    }
    // A revised plan may lift what kept a cell out, and a server that broke may work again.
    for (const RowSpec& row : request.resume && !request.plan ? m_sweep.plan.rows : QList<RowSpec>()) {
        for (const CellResult& cell : m_sweep.session().result(row.key).cells) {
            if (cell.skip && infoOf(cell.skip->code).effect != Status::Failed)
                m_sweep.leftOut.insert(cell.key);
        }
    }
    return readPromptFile();
}

Result<> Runner::readPromptFile()
{
    if (m_sweep.plan.promptFile.isEmpty())
        return {};
    const QString path = m_sweep.plan.absolutePath(m_sweep.plan.promptFile);
    const auto bytes = readFile(path, limits::maxPromptFileBytes);
    if (!bytes)
        return bytes.error();
    m_sweep.promptText = decodeText(*bytes).replace("\r\n", "\n");
    if (m_sweep.promptText.trimmed().isEmpty() || m_sweep.promptText.contains(QChar(0)))
        return Error{text("%1 holds no text.", path), "Give prompt_file a plain text file."};
    m_promptFileHash = QCryptographicHash::hash(*bytes, QCryptographicHash::Sha256).toHex();
    return {};
}

Task<> Runner::recordStart()
{
    const Session& session = m_sweep.session();
    const QString name = m_sweep.request().machineName;
    RunRecord run;
    run.startedAt = m_sweep.clock().now();
    run.programVersion = TWINBENCH_VERSION;
    run.seed = m_sweep.seed;
    run.machine = machineOf(m_targets, name.isEmpty() ? session.machine().name : name);
    run.promptFileHash = m_promptFileHash;
    if (const auto change = machineChange(session.machine(), run.machine); change && !session.runs().isEmpty())
        emit m_sweep.warned(*change);
    std::vector<RecordBody> bodies;
    if (const Plan stored = withoutSecrets(m_sweep.plan); stored != session.plan())
        bodies.emplace_back(PlanRecord{stored});
    bodies.emplace_back(run);
    co_await m_sweep.record(std::move(bodies));
    m_begun = true;
}

Task<> Runner::sweepRows(TrialRange trials)
{
    for (const RowTarget& target : std::as_const(m_targets)) {
        if (!hasWork(m_sweep, target.spec, trials) || m_sweep.isOutOfTime(0))
            continue;
        if (m_server)
            co_await m_watch->betweenRows();
        const auto before = m_sweep.session().result(target.spec.key).visit;
        m_server.emplace(m_sweep, target);
        RowSweep row(m_sweep, *m_watch, *m_server, trials);
        const Result<> swept = co_await row.run();
        m_anyRowBegun |= m_sweep.session().result(target.spec.key).visit != before;
        if (!swept) {
            m_rowErrors << swept.error();
            if (m_anyRowBegun || m_targets.size() > 1)
                emit m_sweep.warned(
                    text("%1: %2", m_sweep.session().result(target.spec.key).title(), swept.error().message()));
        }
        m_sweep.setActivity("Closing the row", target.spec.key);
        co_await m_server->close();
    }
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
    if (m_server)
        co_await m_server->close();
    m_server.reset();
    const bool isNew = m_sweep.file && !m_sweep.request().resume;
    if (isNew && (outcome.kind == Kind::NotStarted || !m_begun)) {
        QFile::remove(m_sweep.file->path());
    } else if (m_begun && outcome.kind != Kind::Broken) {
        const RunEnd reason = outcome.kind != Kind::Finished ? RunEnd::Stopped
                              : m_sweep.ranOutOfTime         ? RunEnd::OutOfTime
                                                             : RunEnd::Finished;
        connect(&m_sweep, &Sweep::broke, this, [&outcome](const Error& error) { outcome = {Kind::Broken, error}; });
        m_sweep.write({EndRecord{reason, m_sweep.clock().now()}});
    }
    m_sweep.file.reset();
    // The rename fails, as it should, if a new session stands there.
    if (!m_replacedFile.isEmpty() && !QFile::rename(m_replacedFile, m_sweep.request().sessionPath))
        QFile::remove(m_replacedFile);
    outcome.error.cause = redacted(outcome.error.cause, m_sweep.secrets);
    emit finished(outcome);
}

} // namespace twinbench
