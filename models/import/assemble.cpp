#include "models/import/assemble.h"

#include "models/common/text.h"
#include "models/import/table_caption.h"
#include "models/records/session_reader.h"

#include <QSet>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace twinbench {
namespace {

/// Returns whether any subject is still without a model.
bool nameModels(ImportDraft& draft, const QString& given)
{
    QSet<QString> named;
    for (const ImportSubject& subject : draft.subjects)
        named << subject.label.model;
    const bool lacking = named.remove({});
    const ModelLabel label = labelFromWords(given);
    const bool renames = !given.isEmpty() && !lacking && named.size() == 1;
    for (ImportSubject& subject : draft.subjects) {
        if (subject.label.model.isEmpty() || renames)
            subject.label = {given.isEmpty() ? "Unnamed model" : label.model,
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

/// For each subject, the settings in which the subjects of its model differ.
std::vector<TextMap> tellingSettings(const std::vector<ImportSubject>& subjects)
{
    struct Group {
        TextMap first;
        QSet<QString> differing;
    };
    const auto differencesBy = [&](auto groupOf, auto factsOf) {
        QHash<QString, Group> groups;
        std::vector<TextMap> facts;
        for (const ImportSubject& subject : subjects) {
            const TextMap& own = facts.emplace_back(factsOf(subject));
            const auto found = groups.find(groupOf(subject));
            Group& group = found != groups.end() ? *found : *groups.insert(groupOf(subject), {own});
            for (const QString& key : own == group.first ? QStringList() : own.keys() + group.first.keys()) {
                if (own.value(key) != group.first.value(key))
                    group.differing << key;
            }
        }
        for (size_t index = 0; index < subjects.size(); ++index) {
            const QSet<QString>& differing = groups[groupOf(subjects[index])].differing;
            facts[index].removeIf(
                [&](TextMap::iterator fact) { return fact->isEmpty() || !differing.contains(fact.key()); });
        }
        return facts;
    };
    const auto modelOf = [](const ImportSubject& subject) {
        return subject.tool + '\n' + subject.server + '\n' + subject.label.model;
    };
    std::vector<TextMap> tags = differencesBy(modelOf, [](const ImportSubject& subject) {
        TextMap facts = subject.settings;
        facts.remove("file");
        facts.remove("size");
        facts.insert("machine", subject.machine);
        if (!subject.version.isEmpty())
            facts.insert("build", subject.version);
        return facts;
    });
    // File and size always differ between quants, so they become tags only where they differ within one quant.
    const auto ofWeights = differencesBy(
        [&](const ImportSubject& subject) { return modelOf(subject) + '\n' + subject.label.quant; },
        [](const ImportSubject& subject) {
            return TextMap{{"file", subject.settings.value("file")}, {"size", subject.settings.value("size")}};
        });
    for (size_t index = 0; index < tags.size(); ++index)
        tags[index].insert(ofWeights[index]);
    return tags;
}

struct ImportedRow {
    RowSpec spec;
    const ImportSubject* subject = nullptr;
    std::vector<ImportedResult*> results;
};

/// A cell, and whether a result is of its decode or its prefill, since llama-bench reports prefill and decode on lines
/// of their own.
using CellSide = std::tuple<int, Mode, int, bool>;

CellSide sideOf(const ImportedResult& result)
{
    const SummaryRecord& summary = result.summary;
    return {summary.cell.context, summary.cell.mode, summary.cell.concurrency, summary.decodeTps.isKnown()};
}

using TagOf = std::function<QString(const ImportedResult&)>;

/// Splits a row by the tag that each result gets. Those without one stay together.
std::vector<ImportedRow> splitRow(const ImportedRow& row, const QString& tag, const TagOf& valueOf)
{
    std::vector<ImportedRow> parts;
    QHash<QString, size_t> places;
    for (ImportedResult* result : row.results) {
        const QString value = valueOf(*result);
        if (!places.contains(value)) {
            places[value] = parts.size();
            parts.push_back({row.spec, row.subject});
            if (!value.isEmpty())
                parts.back().spec.setup.tags[tag] = value;
        }
        parts[places[value]].results.push_back(result);
    }
    return parts;
}

bool hasSharedCell(const ImportedRow& row)
{
    std::vector<CellSide> sides;
    for (const ImportedResult* result : row.results)
        sides.push_back(sideOf(*result));
    std::sort(sides.begin(), sides.end());
    return std::adjacent_find(sides.begin(), sides.end()) != sides.end();
}

/// Where results of one cell differ in a length, the length becomes a setting.
std::vector<ImportedRow> splitByLength(const ImportedRow& row, const QString& tag, const TagOf& lengthOf)
{
    std::map<CellSide, QString> first;
    for (const ImportedResult* result : row.results) {
        const QString length = lengthOf(*result);
        if (first.try_emplace(sideOf(*result), length).first->second != length)
            return splitRow(row, tag, lengthOf);
    }
    return {row};
}

/// Means of one cell cannot be pooled, so each repeat gets a row.
void addRowsOf(const ImportedRow& row, std::vector<ImportedRow>& rows)
{
    const auto digits = [](std::optional<int> count) { return count ? QString::number(*count) : QString(); };
    const auto output = [&](const ImportedResult& result) { return digits(result.summary.outputTokens); };
    const auto newPrompt = [&](const ImportedResult& result) {
        return modeInfo(result.summary.cell.mode).addedTokens > 0 ? digits(result.summary.promptTokens) : QString();
    };
    for (const ImportedRow& ofOutput : splitByLength(row, "tg", output)) {
        for (const ImportedRow& ofPrompt : splitByLength(ofOutput, "pp", newPrompt)) {
            std::map<CellSide, int> seen;
            const auto repeat = [&](const ImportedResult& result) {
                const int count = result.isSample ? 1 : ++seen[sideOf(result)];
                return count > 1 ? QString::number(count) : QString();
            };
            for (ImportedRow& part : splitRow(ofPrompt, "repeat", repeat))
                rows.push_back(std::move(part));
        }
    }
}

std::vector<ImportedRow> importedRowsOf(ImportDraft& draft)
{
    const std::vector<TextMap> tags = tellingSettings(draft.subjects);
    std::vector<ImportedRow> bySubject;
    std::vector<size_t> placeOfSubject;
    QHash<QStringList, size_t> places;
    for (size_t index = 0; index < draft.subjects.size(); ++index) {
        const ImportSubject& subject = draft.subjects[index];
        const RowSpec spec{.server = subject.server.isEmpty() ? subject.tool : subject.server,
                           .model = subject.label.model,
                           .quant = subject.label.quant,
                           .setup = {.name = subject.setupName, .tags = tags[index]},
                           .contexts = QList<int>()};
        const QStringList identity = QStringList{subject.tool, spec.server, spec.model, spec.quant, subject.setupName} +
                                     tags[index].keys() + tags[index].values();
        if (!places.contains(identity)) {
            places[identity] = bySubject.size();
            bySubject.push_back({spec, &subject});
        }
        placeOfSubject.push_back(places[identity]);
    }
    for (ImportedResult& result : draft.results)
        bySubject[placeOfSubject[result.subject]].results.push_back(&result);
    std::vector<ImportedRow> rows;
    for (ImportedRow& row : bySubject) {
        if (hasSharedCell(row))
            addRowsOf(row, rows);
        else if (!row.results.empty())
            rows.push_back(std::move(row));
    }
    for (ImportedRow& row : rows) {
        // A name alone would hide the tags that keep two rows apart.
        if (Setup& setup = row.spec.setup; !setup.name.isEmpty() && !setup.tags.isEmpty())
            setup.name += ' ' + Setup{.tags = setup.tags}.label();
    }
    return rows;
}

/// The plan of an imported session. It ticks no cell, since nothing is to be run; its tiers and modes only give the
/// grid its columns.
Plan planOfImport(std::vector<ImportedRow>& rows, const QString& name)
{
    constexpr size_t mostColumns = 100;
    Plan plan{.name = name, .modes = {}};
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
    into.records.reserve(draft.results.size() + rows.size() + 3);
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
    into.resultCount = std::ssize(draft.results);
    into.rowCount = std::ssize(rows);
    into.leftOut = draft.leftOut;
    into.notes = draft.notes;
}

} // namespace twinbench
