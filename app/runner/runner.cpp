#include "app/runner/runner.h"

#include "app/health/gpu_device.h"
#include "app/storage/files.h"
#include "app/storage/moved_files.h"
#include "models/analysis/visit_findings.h"
#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/conversation/trace.h"
#include "models/plan/plan_check.h"
#include "models/plan/plays.h"
#include "models/plan/quality_plan.h"
#include "models/plan/revision.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"
#include "models/schedule/due_trials.h"
#include "models/views/reference_rows.h"

#include <QCryptographicHash>
#include <QRandomGenerator>

#include <QFileInfo>
#include <algorithm>

namespace twinbench {
namespace {

bool isOnThisMachine(const RowTarget& target)
{
    return target.endpoint.isLoopback();
}

/// The same from the plan alone, before any server has been asked.
bool measuresThisMachine(const Plan& plan)
{
    return std::any_of(plan.rows.begin(), plan.rows.end(), [&](const RowSpec& row) {
        const ServerSpec server = plan.servers.value(row.server);
        const auto endpoint = parseEndpoint(server.url);
        return server.isLaunched() || (endpoint && endpoint->isLoopback());
    });
}

bool hasMeasuredTrial(const Session& session)
{
    const std::vector<const RowResult*> rows = session.results();
    return std::any_of(rows.begin(), rows.end(), [](const RowResult* row) {
        return !row->steps.empty() || std::any_of(row->cells.begin(), row->cells.end(), [](const CellResult& cell) {
            return cell.wasAttempted() || !cell.unfinished.empty();
        });
    });
}

std::set<quint64> lostPassagesOf(const Session& session)
{
    const PassageCache cache;
    std::set<quint64> lost;
    for (const RowResult* row : session.results()) {
        for (const CellResult& cell : row->cells) {
            for (const auto& [number, passage] : cell.passages) {
                if (passage.record->isOfReference() && !cache.holds(passage.record->heldAs))
                    lost.insert(passage.record->heldAs);
            }
        }
    }
    return lost;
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
    if (!std::ranges::all_of(m_targets, [](const RowTarget& target) { return target.exceededBudget.has_value(); }) ||
        m_targets.isEmpty())
        co_await m_watch->beforeSweep();

    for (const RowTarget& target : std::as_const(m_targets))
        m_state.rows << target.spec.key;
    while (!m_concluded) {
        m_state.now = m_sweep.clock().now();
        Task<> step =
            std::visit([this](auto next) { return carryOut(std::move(next)); }, nextStep(m_sweep.session(), m_state));
        co_await step;
    }
}

Task<Result<>> Runner::prepare()
{
    const RunRequest& request = m_sweep.request();
    if (const Result<> taken = takePlan(); !taken)
        co_return taken;
    const Plan& plan = m_sweep.plan;
    if (const Result<> locked = lockMachine(); !locked)
        co_return locked;
    m_machine = thisMachine();
    if (platform::macRoot() && measuresThisMachine(plan)) {
        const QString cost = "A model that is too big for the GPU will be tried anyway.";
        co_await m_sweep.unlessSkipped(cost, learnGpuMemoryLimit());
    }
    const Result<> found = co_await findTargets();
    if (!found)
        co_return found;
    const auto staysWarm = [](const RowTarget& target) { return !target.noColdStart.isEmpty(); };
    if (std::all_of(plan.modes.begin(), plan.modes.end(), startsCold) && !m_targets.isEmpty() &&
        std::all_of(m_targets.begin(), m_targets.end(), staysWarm)) {
        co_return Error{text("Cold starts cannot be measured: %1", m_targets.first().noColdStart),
                        "Let Twinbench start the server, with launch in a plan."};
    }
    if (const Result<> prepared = prepareScoring(); !prepared)
        co_return prepared;
    tellRowsApart(m_targets, m_sweep.plan);
    if (request.resume)
        co_return Result<>();
    co_return m_sweep.openFile();
}

Task<Result<>> Runner::findTargets()
{
    const Plan& plan = m_sweep.plan;
    // The session as it will be once the plan is on record.
    Session revised = m_sweep.file ? m_sweep.session() : Session();
    if (m_sweep.request().plan)
        revised.apply({revised.lastNumber() + 1, PlanRecord{plan}});
    if (plan.scoresQuality()) {
        m_state.scoring.lost = lostPassagesOf(revised);
        // Chosen from the rows' names, only to tell which servers are needed. `prepareScoring` chooses again, once
        // the files and servers have said what each row is.
        if (const auto references = chooseReferences(plan, revised))
            m_state.scoring.references = *references;
    }
    const WriteAnnouncer announce = [this](const WriteNotice& notice) { m_sweep.announceWriting(notice); };
    for (const RowSpec& row : plan.rows) {
        if (!needsServer(row, revised))
            continue;
        m_sweep.setActivity("Finding the servers and models");
        const auto target =
            co_await findTarget(m_sweep.timingThread, plan, row, m_sweep.request().apiKeys, m_machine, announce);
        if (!target)
            co_return target.error();
        m_targets << *target;
        m_sweep.secrets << target->apiKey;
    }
    co_return Result<>();
}

bool Runner::needsServer(const RowSpec& row, const Session& revised) const
{
    const Plan& plan = m_sweep.plan;
    // A reference that has been scored may be gone by the time that another quant is added.
    const bool mayBeDone = m_sweep.request().resume && (!m_sweep.request().plan || plan.scoresQuality());
    return !plan.cellsOf(row).isEmpty() && (!mayBeDone || !dueTrials(revised, row, m_state.leftOut).empty() ||
                                            !duePassages(revised, row, m_state.scoring, m_state.leftOut).empty());
}

Result<> Runner::prepareScoring()
{
    const Plan& plan = m_sweep.plan;
    if (!plan.scoresQuality())
        return {};
    QHash<QString, ModelLabel> labels;
    for (const RowTarget& target : std::as_const(m_targets))
        labels[target.spec.key] = target.model.label;
    const auto references = chooseReferences(plan, m_sweep.file ? m_sweep.session() : Session(), labels);
    if (!references)
        return references.error();
    m_state.scoring.references = *references;
    for (const RowTarget& target : std::as_const(m_targets)) {
        if (plan.rows.size() > 1 && references->keys(target.spec.key).size() == 1) {
            emit m_sweep.warned(text("%1 is the only row of its model, so its quality is held against no other. If "
                                     "another row is the same model, name the reference.",
                                     oneLine(RowResult{target.spec, target.model.label}.title(), 120)));
        }
    }
    if (lacksTextForDepth(plan)) {
        emit m_sweep.warned(
            text("Quality is scored only up to %1. Longer contexts need your own text as the prompt file.",
                 tierText(limits::deepestWithoutText)));
    }
    return {};
}

Task<> Runner::learnGpuMemoryLimit()
{
    m_sweep.setActivity("Waking the GPU");
    m_machine.gpuMemoryBytes = co_await askForGpuMemoryLimit(gpuStartMs);
    const auto isLaunched = [&](const RowSpec& row) { return m_sweep.plan.serverOf(row).isLaunched(); };
    if (!m_machine.gpuMemoryBytes && std::ranges::any_of(m_sweep.plan.rows, isLaunched)) {
        emit m_sweep.warned("Neither llama-server nor MLX told how much memory the GPU may use, so models are tried "
                            "whether or not they fit it. “twinbench doctor” shows what llama-server answered.");
    }
    // What was too big may fit now that the analyst has raised the limit.
    if (const auto& runs = m_sweep.session().runs();
        !m_state.leftOut.empty() && hasMoreGpuMemory(m_machine, runs.last().machine))
        std::erase_if(m_state.leftOut, [&](const CellKey& cell) {
            return m_sweep.session().cell(cell)->skip->code == FindingCode::TooBig;
        });
}

Result<> Runner::takePlan()
{
    const RunRequest& request = m_sweep.request();
    if (request.resume) {
        if (auto opened = m_sweep.openFile(); !opened)
            return opened;
    }
    m_sweep.plan = request.plan ? *request.plan : request.resume ? m_sweep.session().plan() : Plan();
    if (request.resume)
        m_sweep.plan = withMovedFilesFound(m_sweep.plan, m_sweep.session(), request.sessionPath);
    m_sweep.secrets = secretsIn(m_sweep.plan) + request.apiKeys.values();
    m_sweep.seed = request.seed.value_or(QRandomGenerator::system()->generate64());
    if (auto checked = checkPlan(m_sweep.plan); !checked)
        return checked;
    if (request.resume && request.plan && !m_sweep.file->reader().hasLostPlan()) {
        const Session& session = m_sweep.session();
        QList<RowSpec> measured = session.rows();
        measured.removeIf([&](const RowSpec& row) { return !session.result(row.key).visit; });
        if (auto checked = checkRevision(session.plan(), measured, withoutSecrets(m_sweep.plan)); !checked)
            return checked;
        if (auto checked = checkScoringRevision(session, m_sweep.plan); !checked)
            return checked;
    }
    // Cells that were left out stay so, unless a revised plan may have lifted the obstacle, or a server that broke may
    // work again: their own, or their reference's.
    for (const RowSpec& row : request.resume && !request.plan ? m_sweep.plan.rows : QList<RowSpec>()) {
        for (const CellResult& cell : m_sweep.session().result(row.key).cells) {
            if (cell.skip && infoOf(cell.skip->code).effect != Status::Failed &&
                cell.skip->code != FindingCode::NoReference)
                m_state.leftOut.insert(cell.key);
        }
    }
    return readPromptFile();
}

Result<> Runner::readPromptFile()
{
    if (m_sweep.plan.promptFile.isEmpty())
        return {};
    const QString path = m_sweep.plan.absolutePath(m_sweep.plan.promptFile);
    // A resume reads it again, and a pipe that nobody writes to would never end.
    if (const QFileInfo file(path);
        (m_sweep.plan.playsTrace() || m_sweep.plan.scoresQuality()) && file.exists() && !file.isFile())
        return Error{text("%1 is not a file.", path), "Save it as a file, and name that."};
    const auto bytes = readFile(path, limits::maxPromptFileBytes);
    if (!bytes)
        return bytes.error();
    DecodedText decoded = decodeText(*bytes);
    if (!decoded.warning.isEmpty())
        emit m_sweep.warned(text("%1: %2", path, decoded.warning));
    m_promptFileHash = QCryptographicHash::hash(*bytes, QCryptographicHash::Sha256).toHex();
    if (m_sweep.plan.playsTrace()) {
        const Result<> taken = takeTrace(decoded.text);
        return taken ? taken : aboutFile(path, taken.error());
    }
    if (m_sweep.file && hasScoredPassages(m_sweep.session()) &&
        m_sweep.session().runs().last().promptFileHash != m_promptFileHash)
        return Error{text("%1 is not the text that the session's quality was scored on.", path),
                     "Use the original file, or start a new session."};
    m_sweep.promptText = decoded.text.replace("\r\n", "\n");
    if (m_sweep.promptText.trimmed().isEmpty() || m_sweep.promptText.contains(QChar(0)))
        return Error{text("%1 holds no text.", path), "Give prompt_file a plain text file, saved as UTF-8."};
    return {};
}

Result<> Runner::takeTrace(const QString& content)
{
    if (m_sweep.file && hasMeasuredTrial(m_sweep.session()) &&
        m_sweep.session().runs().last().promptFileHash != m_promptFileHash)
        return Error{"It is not the trace that the session has played so far.",
                     "Put that back, or start a new session."};
    auto trace = readTrace(content, m_sweep.plan.play.turns);
    if (!trace)
        return trace.error();
    m_sweep.plan = withLengthsOf(m_sweep.plan, *trace);
    m_sweep.trace = std::make_shared<Conversation>(std::move(*trace));
    return {};
}

Result<> Runner::lockMachine()
{
    if (!measuresThisMachine(m_sweep.plan))
        return {};
    m_sweep.machineLock.emplace("a sweep " + m_sweep.request().startedFrom);
    if (m_sweep.request().needsIdleMachine)
        return m_sweep.machineLock->checkAlone();
    // To warn now, and not only at the first trial.
    m_sweep.isMachineShared();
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
    run.machine = machineOf(m_targets, m_machine, name.isEmpty() ? session.machine().name : name);
    run.promptFileHash = m_promptFileHash;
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
    const auto target = std::find_if(m_targets.cbegin(), m_targets.cend(),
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
        // If the only row never began, this is the run's own error, and is shown as that.
        if (m_anyRowBegun || m_targets.size() > 1)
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
    if (m_ranOutOfTime)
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
