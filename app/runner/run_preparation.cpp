#include "app/runner/run_preparation.h"

#include "app/health/gpu_device.h"
#include "app/platform/platform.h"
#include "app/storage/files.h"
#include "app/storage/moved_files.h"
#include "app/storage/passage_cache.h"
#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/conversation/trace.h"
#include "models/plan/plan_check.h"
#include "models/plan/plays.h"
#include "models/plan/quality_plan.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "models/predict/memory_need.h"
#include "models/schedule/due_trials.h"
#include "models/tuning/real_prompts.h"
#include "models/tuning/tuning.h"
#include "models/views/reference_rows.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>
#include <QRandomGenerator>

#include <algorithm>

namespace twinbench {
namespace {

/// From the plan alone, before any server has been asked.
bool measuresThisMachine(const Plan& plan)
{
    return std::any_of(plan.rows.begin(), plan.rows.end(), [&](const RowSpec& row) {
        const ServerSpec server = plan.servers.value(row.server);
        const auto endpoint = parseEndpoint(server.url);
        return server.isLaunched() || (endpoint && endpoint->isLoopback());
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

/// Real text to fill a search's prompts where the analyst gives none: the manual, as often as that context needs it.
QString fillerText(int tokens)
{
    // More characters than any tokenizer takes for a token, and enough for the warm-ups.
    const qsizetype wanted = 8 * qsizetype{std::max(tokens, 4096)} + spareCharactersOfOwnText;
    QString manual;
    for (const QFileInfo& page : QDir(":/docs").entryInfoList({"*.md"}, QDir::Files, QDir::Name)) {
        if (const auto bytes = readFile(page.filePath(), limits::maxPromptFileBytes))
            manual += QString::fromUtf8(*bytes) + '\n';
    }
    return manual.repeated(wanted / std::max<qsizetype>(1, manual.size()) + 1);
}

} // namespace

bool hasMeasuredTrial(const Session& session)
{
    const std::vector<const RowResult*> rows = session.results();
    return std::any_of(rows.begin(), rows.end(), [](const RowResult* row) {
        return !row->steps.empty() || std::any_of(row->cells.begin(), row->cells.end(), [](const CellResult& cell) {
            return cell.wasAttempted() || !cell.unfinished.empty();
        });
    });
}

Task<Result<>> RunPreparation::prepare()
{
    const RunRequest& request = m_sweep.request();
    if (const Result<> taken = takePlan(); !taken)
        co_return taken;
    const Plan& plan = m_sweep.plan;
    if (const Result<> locked = lockMachine(); !locked)
        co_return locked;
    machine = thisMachine();
    if (platform::macRoot() && measuresThisMachine(plan)) {
        const QString cost = "A model that is too big for the GPU will be tried anyway.";
        co_await m_sweep.unlessSkipped(cost, learnGpuMemoryLimit());
    }
    const Result<> found = co_await findTargets();
    if (!found)
        co_return found;
    const auto staysWarm = [](const RowTarget& target) { return !target.noColdStart.isEmpty(); };
    if (std::all_of(plan.modes.begin(), plan.modes.end(), startsCold) && !targets.isEmpty() &&
        std::all_of(targets.begin(), targets.end(), staysWarm)) {
        co_return Error{text("Cold starts cannot be measured: %1", targets.first().noColdStart),
                        "Let Twinbench start the server, with launch in a plan."};
    }
    if (const Result<> prepared = prepareScoring(); !prepared)
        co_return prepared;
    tellRowsApart(targets, m_sweep.plan);
    if (request.resume)
        co_return Result<>();
    co_return m_sweep.openFile();
}

Task<Result<>> RunPreparation::findTargets()
{
    const Plan& plan = m_sweep.plan;
    // The session as it will be once the plan is on record.
    Session revised = m_sweep.file ? m_sweep.session() : Session();
    if (m_sweep.request().plan)
        revised.apply({revised.lastNumber() + 1, PlanRecord{plan}});
    if (plan.tune) {
        m_state.scoring.lost = lostPassagesOf(revised);
        for (const RowSpec& row : plan.rows)
            m_state.scoring.references[row.key] = plan.rows.first().key;
        const auto end = revised.end();
        if (!m_sweep.request().plan && end && end->reason == RunEnd::Finished && !tuningOf(revised).hasWorkLeft())
            co_return Result<>();
    } else if (plan.scoresQuality()) {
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
            co_await findTarget(m_sweep.timingThread, plan, row, m_sweep.request().apiKeys, machine, announce);
        if (!target)
            co_return target.error();
        targets << *target;
        m_sweep.secrets << target->apiKey;
    }
    co_return Result<>();
}

bool RunPreparation::needsServer(const RowSpec& row, const Session& revised) const
{
    const Plan& plan = m_sweep.plan;
    // A reference that has been scored may be gone by the time that another quant is added.
    const bool mayBeDone = !plan.tune && m_sweep.request().resume && (!m_sweep.request().plan || plan.scoresQuality());
    return !plan.cellsOf(row).isEmpty() && (!mayBeDone || !dueTrials(revised, row, m_state.leftOut).empty() ||
                                            !duePassages(revised, row, m_state.scoring, m_state.leftOut).empty());
}

Result<> RunPreparation::prepareScoring()
{
    const Plan& plan = m_sweep.plan;
    if (!plan.scoresQuality())
        return {};
    QHash<QString, ModelLabel> labels;
    for (const RowTarget& target : std::as_const(targets))
        labels[target.spec.key] = target.model.label;
    const auto references = chooseReferences(plan, m_sweep.file ? m_sweep.session() : Session(), labels);
    if (!references)
        return references.error();
    m_state.scoring.references = *references;
    for (const RowTarget& target : std::as_const(targets)) {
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

Task<> RunPreparation::learnGpuMemoryLimit()
{
    m_sweep.setActivity("Waking the GPU");
    machine.gpuMemoryBytes = co_await askForGpuMemoryLimit(gpuStartMs);
    const auto isLaunched = [&](const RowSpec& row) { return m_sweep.plan.serverOf(row).isLaunched(); };
    if (!machine.gpuMemoryBytes && std::ranges::any_of(m_sweep.plan.rows, isLaunched)) {
        emit m_sweep.warned("Neither llama-server nor MLX told how much memory the GPU may use, so models are tried "
                            "whether or not they fit it. “twinbench doctor” shows what llama-server answered.");
    }
    // What was too big may fit now that the analyst has raised the limit. Only a resume has such cells, and a session.
    if (!m_state.leftOut.empty() && hasMoreGpuMemory(machine, m_sweep.session().runs().last().machine))
        std::erase_if(m_state.leftOut, [&](const CellKey& cell) {
            return m_sweep.session().cell(cell)->skip->code == FindingCode::TooBig;
        });
}

Result<> RunPreparation::takePlan()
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
        if (auto checked = checkRevisionOf(m_sweep.session(), m_sweep.plan); !checked)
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

Result<> RunPreparation::readPromptFile()
{
    if (m_sweep.plan.promptFile.isEmpty()) {
        if (m_sweep.plan.tune && !m_sweep.plan.playsConversations()) {
            m_sweep.promptText = fillerText(searchedCell(m_sweep.plan, {}).context);
            // So that Compare and the history do not take these prompts for synthetic ones.
            promptFileHash = QCryptographicHash::hash(m_sweep.promptText.toUtf8(), QCryptographicHash::Sha256).toHex();
        }
        return {};
    }
    const QString path = m_sweep.plan.absolutePath(m_sweep.plan.promptFile);
    // A resume reads it again, and a pipe that nobody writes to would never end.
    if (const QFileInfo file(path); (m_sweep.plan.playsTrace() || m_sweep.plan.scoresQuality() || m_sweep.plan.tune) &&
                                    file.exists() && !file.isFile())
        return Error{text("%1 is not a file.", path), "Save it as a file, and name that."};
    const auto bytes = readFile(path, limits::maxPromptFileBytes);
    if (!bytes)
        return bytes.error();
    DecodedText decoded = decodeText(*bytes);
    if (!decoded.warning.isEmpty())
        emit m_sweep.warned(text("%1: %2", path, decoded.warning));
    promptFileHash = QCryptographicHash::hash(*bytes, QCryptographicHash::Sha256).toHex();
    if (m_sweep.plan.playsTrace()) {
        const Result<> taken = takeTrace(decoded.text);
        return taken ? taken : aboutFile(path, taken.error());
    }
    if (m_sweep.file && hasScoredPassages(m_sweep.session()) &&
        m_sweep.session().runs().last().promptFileHash != promptFileHash)
        return Error{text("%1 is not the text that the session's quality was scored on.", path),
                     "Use the original file, or start a new session."};
    if (m_sweep.file && m_sweep.plan.tune && hasMeasuredTrial(m_sweep.session()) &&
        m_sweep.session().runs().last().promptFileHash != promptFileHash)
        return Error{text("%1 is not the text that the search began on.", path),
                     "Use the original file, or start a new session."};
    m_sweep.promptText = decoded.text.replace("\r\n", "\n");
    if (m_sweep.promptText.trimmed().isEmpty() || m_sweep.promptText.contains(QChar(0)))
        return Error{text("%1 holds no text.", path), "Give prompt_file a plain text file, saved as UTF-8."};
    return {};
}

Result<> RunPreparation::takeTrace(const QString& content)
{
    if (m_sweep.file && hasMeasuredTrial(m_sweep.session()) &&
        m_sweep.session().runs().last().promptFileHash != promptFileHash)
        return Error{"It is not the trace that the session has played so far.",
                     "Put that back, or start a new session."};
    auto trace = readTrace(content, m_sweep.plan.play.turns);
    if (!trace)
        return trace.error();
    m_sweep.plan = withLengthsOf(m_sweep.plan, *trace);
    m_sweep.trace = std::make_shared<Conversation>(std::move(*trace));
    return {};
}

Result<> RunPreparation::lockMachine()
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

} // namespace twinbench
