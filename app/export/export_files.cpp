#include "app/export/export_files.h"

#include "app/storage/files.h"
#include "app/storage/library_history.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/plan/plan_check.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

QStringList ownNames()
{
    return {QSysInfo::machineHostName(), qEnvironmentVariable("USER")};
}

void removeStaleImages(const QDir& folder, const QList<ExportFile>& files)
{
    static const QRegularExpression ours(R"(\Achart-\d+-[0-9a-f]{8}\.svg\z)");
    QDir images(folder.filePath(files.first().name.section('/', 0, 0)));
    QStringList stale = images.entryList(QDir::Files).filter(ours);
    for (const ExportFile& file : files)
        stale.removeAll(file.name.section('/', -1));
    for (const QString& name : std::as_const(stale))
        images.remove(name);
}

Error searchHasNoContract()
{
    return {"A search for settings has no contract, since each machine makes launches of its own.",
            "Share its plan, or make a contract of a sweep with the winner as a row."};
}

} // namespace

Result<ExportSource> loadExportSource(const QStringList& paths, SourceOptions options,
                                      const std::atomic_bool* cancelled)
{
    std::vector<SessionInput> inputs;
    QList<RunRecord> firstRuns;
    for (const QString& path : paths) {
        SessionInput& input = inputs.emplace_back();
        const auto loaded =
            loadRecords(path, cancelled, [&](Record record) { input.records.push_back(std::move(record)); });
        if (!loaded)
            return loaded.error();
        input.damage = loaded->damage;
        const auto isRun = [](const Record& record) { return std::holds_alternative<RunRecord>(record.body); };
        if (const auto run = std::find_if(input.records.begin(), input.records.end(), isRun);
            run != input.records.end())
            firstRuns << std::get<RunRecord>(run->body);
    }
    options.privateWords << ownNames();
    ExportSource source = exportSourceOf(std::move(inputs), options);
    if (source.hasComparison())
        source.history = loadLaunchHistory(firstRuns, cancelled);
    return source;
}

Result<> checkExportPath(const QString& path, const QStringList& sessionPaths)
{
    const QFileInfo target(path);
    if (!target.exists())
        return {};
    if (target.isDir())
        return Error{text("%1 is a folder.", path), "Name a file."};
    for (const QString& session : sessionPaths) {
        if (QFileInfo(session).canonicalFilePath() == target.canonicalFilePath())
            return Error{text("%1 is the file that is being exported.", path),
                         "Choose another name, so that the original stays."};
    }
    if (target.isFile() && isBeingWritten(path))
        return Error{text("Another Twinbench is writing %1.", path), "Choose another name."};
    return {};
}

Result<> writeExportFiles(const QString& path, const QList<ExportFile>& files, const QStringList& sessionPaths)
{
    if (auto allowed = checkExportPath(path, sessionPaths); !allowed)
        return allowed;
    const QDir folder = QFileInfo(path).dir();
    const QString images = files.size() > 1 ? files.first().name.section('/', 0, 0) : QString();
    const bool madeFolder = !images.isEmpty() && folder.mkdir(images);
    QStringList added;
    for (const ExportFile& file : files) {
        const QString target = &file == &files.last() ? path : folder.filePath(file.name);
        const bool isNew = !QFileInfo::exists(target);
        if (auto written = writeFile(target, file.bytes); !written) {
            for (const QString& one : std::as_const(added))
                QFile::remove(one);
            if (madeFolder)
                folder.rmdir(images);
            return written;
        }
        if (isNew)
            added << target;
    }
    if (!images.isEmpty())
        removeStaleImages(folder, files);
    return {};
}

QList<ExportFile> drawnReportFiles(const Report& report, FileFormat format, bool dark, const QString& fileName)
{
    QList<DrawnChart> charts;
    for (const ReportChart* chart : report.charts())
        charts << drawReportChart(*chart, format, dark);
    return reportFiles(report, charts, format, dark, fileName);
}

Result<PromptSource> promptSourceAt(const QString& path)
{
    if (path.isEmpty())
        return PromptSource();
    const auto bytes = readFile(path, limits::maxPromptFileBytes);
    if (!bytes)
        return bytes.error();
    return PromptSource{QFileInfo(path).absoluteFilePath(),
                        QCryptographicHash::hash(*bytes, QCryptographicHash::Sha256).toHex()};
}

Result<Contract> contractOfPlan(const Plan& plan, bool anonymized)
{
    if (plan.tune)
        return searchHasNoContract();
    const auto prompts = promptSourceAt(plan.promptFile.isEmpty() ? QString() : plan.absolutePath(plan.promptFile));
    if (!prompts)
        return prompts.error();
    if (const auto checked = checkPlan(plan); !checked)
        return checked.error();
    std::vector<Records> records{{{1, PlanRecord{plan}}}};
    if (anonymized)
        anonymize(records, ownNames());
    return contractOf(std::get<PlanRecord>(records.front().front().body).plan, prompts->hash);
}

Result<Contract> exportedContract(const Session& session)
{
    if (session.plan().tune)
        return searchHasNoContract();
    Contract contract = contractOf(session);
    if (session.isImported() || contract.rows.isEmpty())
        return Error{"The session was not measured from a plan, so it has no contract.",
                     "Choose a session that Twinbench ran, or a plan."};
    return contract;
}

} // namespace twinbench
