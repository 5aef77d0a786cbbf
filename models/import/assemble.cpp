#include "models/import/assemble.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"
#include "models/import/imported_rows.h"
#include "models/records/session_reader.h"

#include <QSet>

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// Returns whether any subject is still without a model.
bool nameModels(ImportDraft& draft, const QString& given)
{
    QSet<QString> named;
    for (const ImportSubject& subject : draft.subjects) {
        if (!given.isEmpty() || subject.label.model.isEmpty())
            named << subject.label.model;
    }
    const bool lacking = named.remove({});
    const ModelLabel label = labelFromWords(given);
    const bool renames = !given.isEmpty() && !lacking && named.size() == 1;
    for (ImportSubject& subject : draft.subjects) {
        if (subject.label.model.isEmpty() || renames)
            subject.label = {given.isEmpty() ? unnamedModel : label.model,
                             subject.label.quant.isEmpty() ? label.quant : subject.label.quant};
    }
    if (!given.isEmpty() && !lacking && !renames)
        draft.note(text("It names %1, which keep their names.", counted(named.size(), "model")));
    return lacking && given.isEmpty();
}

void nameServers(ImportDraft& draft, const QString& given)
{
    if (given.isEmpty())
        return;
    QSet<QString> named;
    for (const ImportSubject& subject : draft.subjects)
        named << subject.server;
    for (ImportSubject& subject : draft.subjects) {
        if (subject.server.isEmpty() || named.size() == 1)
            subject.server = given;
    }
    if (named.size() > 1 && !named.contains(QString()))
        draft.note(text("It names %1, which keep their names.", counted(named.size(), "server")));
}

/// The plan of an imported session. It ticks no cell, since nothing is to be run; its tiers and modes only give the
/// grid its columns.
Plan planOfImport(std::vector<ImportedRow>& rows, const QString& name)
{
    constexpr size_t mostColumns = 100;
    Plan plan{.name = name, .modes = {}};
    plan.rows.reserve(std::ssize(rows));
    std::set<int> tiers;
    std::set<Mode> modes;
    for (ImportedRow& row : rows) {
        row.spec.key = 'r' + QString::number(plan.rows.size() + 1);
        plan.rows << row.spec;
        plan.servers[row.spec.server];
        for (const ImportedResult* result : row.results) {
            const CellKey& cell = result->summary.cell;
            modes.insert(cell.mode);
            if (cell.context >= limits::minTier && cell.context <= limits::maxTier && tiers.size() < mostColumns)
                tiers.insert(cell.context);
        }
    }
    plan.contexts = {tiers.begin(), tiers.end()};
    plan.modes = {modes.begin(), modes.end()};
    return plan;
}

/// Whether the plan, written as a record, comes near the limit on the size of a record.
bool isTooLargeToStore(const Plan& plan)
{
    qint64 bytes = 0;
    for (const RowSpec& row : plan.rows)
        bytes +=
            90 + (row.server + row.model + row.quant + row.setup.label()).toUtf8().size() + 6 * row.setup.tags.size();
    return bytes > maxRecordBytes * 9 / 10;
}

QString machineNamedBy(const std::vector<ImportSubject>& subjects)
{
    QSet<QString> machines;
    for (const ImportSubject& subject : subjects)
        machines << subject.machine;
    machines.remove({});
    return machines.size() > 1 ? counted(machines.size(), "machine") : machines.values().value(0);
}

} // namespace

void assembleSession(ImportDraft draft, const ImportOptions& options, Import& into)
{
    into.lacksModel = nameModels(draft, options.model.trimmed());
    nameServers(draft, oneLine(options.server.trimmed(), 100));
    into.machine = machineNamedBy(draft.subjects);
    std::vector<ImportedRow> rows = importedRowsOf(draft);
    const QString source = options.source.isEmpty() ? "Pasted results" : options.source;
    Plan plan = planOfImport(rows, options.name());
    if (isTooLargeToStore(plan)) {
        into.problem =
            Error{text("Its %1 combinations of model, quant and settings are more than a session holds.", rows.size()),
                  "Split it, or have columns that are no settings ignored."};
        return;
    }
    const auto isOtherModel = [&](const RowSpec& row) { return row.model != plan.rows.first().model; };
    if (options.shape.kvBytesPerToken && std::any_of(plan.rows.cbegin(), plan.rows.cend(), isOtherModel)) {
        into.problem = Error{"It has several models, and an architecture describes one.",
                             "Import it without --architecture, or split it by model."};
        return;
    }
    const QString chosen = options.machine.trimmed();
    const QDateTime date = draft.measuredAt.isValid() ? draft.measuredAt : options.now;
    RunRecord run{.startedAt = date,
                  .programVersion = TWINBENCH_VERSION,
                  .machine = {chosen.isEmpty() ? into.machine : chosen},
                  .importedFrom = source,
                  .credit = oneLine(options.credit.trimmed())};
    into.records.reserve(draft.results.size() + 2 * rows.size() + 3);
    into.records.emplace_back(PlanRecord{std::move(plan)});
    into.records.emplace_back(run);
    for (const ImportedRow& row : rows) {
        const ImportSubject& subject = *row.subject;
        if (chosen.isEmpty() && subject.machine != run.machine.name) {
            run.machine.name = subject.machine;
            into.records.emplace_back(run);
        }
        into.records.emplace_back(
            ServerRecord{.row = row.spec.key,
                         .dialect = subject.tool,
                         .version = subject.version,
                         .label = subject.label,
                         .contextLimit = subject.contextLimit,
                         .weightsBytes = subject.weightsBytes,
                         .settings = subject.settings,
                         .shape = options.shape.kvBytesPerToken ? options.shape : ModelShape{subject.parameters}});
        for (ImportedResult* result : row.results) {
            result->summary.cell.row = row.spec.key;
            into.records.emplace_back(std::move(result->summary));
        }
    }
    into.records.emplace_back(EndRecord{RunEnd::Finished, date});
    into.resultCount = std::count_if(draft.results.begin(), draft.results.end(),
                                     [](const ImportedResult& result) { return !result.continuesLast; });
    into.rowCount = std::ssize(rows);
    into.leftOut = draft.leftOut;
    into.notes = draft.notes;
    into.guesses = draft.guesses;
}

} // namespace twinbench
