#include "models/import/imported_rows.h"

#include "models/common/text.h"

#include <QSet>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

namespace twinbench {
namespace {

/// Leaves each of these with the facts in which they differ.
void keepDifferences(const QList<TextMap*>& group)
{
    const TextMap first = *group.first();
    QSet<QString> differing;
    for (const TextMap* own : group) {
        for (const QString& key : *own == first ? QStringList() : own->keys() + first.keys()) {
            if (own->value(key) != first.value(key))
                differing << key;
        }
    }
    for (TextMap* own : group)
        own->removeIf([&](TextMap::iterator fact) { return fact->isEmpty() || !differing.contains(fact.key()); });
}

/// For the subjects of one model, the settings in which they differ.
std::vector<TextMap> settingsThatDiffer(const std::vector<ImportSubject>& subjects, const QList<size_t>& group)
{
    std::vector<TextMap> facts(group.size());
    std::vector<TextMap> ofWeights(group.size());
    QList<TextMap*> all;
    // File and size always differ between quants, so they become tags only where they differ within one quant.
    QHash<QString, QList<TextMap*>> byQuant;
    for (qsizetype index = 0; index < group.size(); ++index) {
        const ImportSubject& subject = subjects[group[index]];
        TextMap& own = facts[index] = subject.settings;
        ofWeights[index] = {{"file", own.take("file")}, {"size", own.take("size")}};
        own.insert("machine", subject.machine);
        if (!subject.version.isEmpty())
            own.insert("build", subject.version);
        all << &own;
        byQuant[subject.label.quant] << &ofWeights[index];
    }
    keepDifferences(all);
    for (const QList<TextMap*>& ofQuant : std::as_const(byQuant))
        keepDifferences(ofQuant);
    for (size_t index = 0; index < facts.size(); ++index)
        facts[index].insert(ofWeights[index]);
    return facts;
}

/// The same for each subject. None for the only subject of its model.
std::vector<std::optional<TextMap>> tellingSettings(const std::vector<ImportSubject>& subjects)
{
    QHash<QString, size_t> firstOfModel;
    firstOfModel.reserve(std::ssize(subjects));
    QHash<size_t, QList<size_t>> othersOf;
    for (size_t index = 0; index < subjects.size(); ++index) {
        const ImportSubject& subject = subjects[index];
        // Places count from 1, so that 0 is a model not seen yet.
        size_t& first = firstOfModel[subject.tool + '\n' + subject.server + '\n' + subject.label.model];
        if (first > 0)
            othersOf[first - 1] << index;
        else
            first = index + 1;
    }
    std::vector<std::optional<TextMap>> tags(subjects.size());
    for (auto others = othersOf.cbegin(); others != othersOf.cend(); ++others) {
        const QList<size_t> group = QList{others.key()} + *others;
        std::vector<TextMap> differing = settingsThatDiffer(subjects, group);
        for (qsizetype index = 0; index < group.size(); ++index)
            tags[group[index]] = std::move(differing[index]);
    }
    return tags;
}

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

/// Whether lengths that differ were asked for. Replies that stop by themselves have odd lengths, each its own.
bool areAskedLengths(const ImportedRow& row, const TagOf& lengthOf)
{
    QHash<QString, int> uses;
    for (const ImportedResult* result : row.results) {
        if (result->summary.statistic != Statistic::Unstated)
            return true;
        ++uses[lengthOf(*result)];
    }
    return std::all_of(uses.keyValueBegin(), uses.keyValueEnd(), [](const auto& use) {
        return use.second > 1 || use.first.toInt() % 16 == 0 || use.first.toInt() % 50 == 0;
    });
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

/// Whether tables under different headings give the same figure. One of decode and one of TTFT belong together.
bool headingsCompete(const ImportedRow& row, const std::vector<ImportSubject>& subjects)
{
    std::array<const QStringList*, 3> first{};
    for (const ImportedResult* result : row.results) {
        const SummaryRecord& summary = result->summary;
        const std::array known{summary.ttftMs.isKnown(), summary.prefillTps.isKnown(), summary.decodeTps.isKnown()};
        const QStringList& own = subjects[result->subject].headings;
        for (size_t figure = 0; figure < known.size(); ++figure) {
            if (known[figure] && first[figure] && *first[figure] != own)
                return true;
            first[figure] = known[figure] ? &own : first[figure];
        }
    }
    return false;
}

/// A name for each list of headings: as few of its innermost as tell it from the others.
QStringList namesFromHeadings(const QList<QStringList>& headings)
{
    QStringList shared = headings.first();
    qsizetype deepest = 1;
    for (const QStringList& own : headings) {
        shared.removeIf([&](const QString& heading) { return !own.contains(heading); });
        deepest = std::max(deepest, own.size());
    }
    QStringList names;
    bool areDistinct = false;
    for (qsizetype depth = 1; depth <= deepest && !areDistinct; ++depth) {
        names.clear();
        areDistinct = true;
        QHash<QString, int> uses;
        for (QStringList own : headings) {
            own.removeIf([&](const QString& heading) { return shared.contains(heading); });
            const QString name = oneLine(own.last(std::min(depth, own.size())).join(", "), 80);
            const int use = ++uses[name];
            areDistinct = areDistinct && use == 1;
            names << (use == 1 ? name : text("%1 (%2)", name, use));
        }
    }
    return names;
}

std::vector<ImportedRow> splitByHeading(const ImportedRow& row, const std::vector<ImportSubject>& subjects)
{
    std::vector<ImportedRow> parts = splitRow(
        row, "heading", [&](const ImportedResult& result) { return subjects[result.subject].headings.join('\n'); });
    QList<QStringList> headings;
    for (ImportedRow& part : parts) {
        part.subject = &subjects[part.results.front()->subject];
        headings << part.subject->headings;
    }
    const QStringList names = namesFromHeadings(headings);
    for (qsizetype index = 0; index < names.size(); ++index)
        parts[index].spec.setup = {.name = (names[index] + ' ' + row.spec.setup.name).trimmed(),
                                   .tags = row.spec.setup.tags};
    return parts;
}

void tellOfPooling(const ImportedRow& row, ImportDraft& draft)
{
    std::map<CellSide, int> firstLines;
    for (const ImportedResult* result : row.results) {
        const int line = result->summary.line.value_or(0);
        const int first = firstLines.try_emplace(sideOf(*result), line).first->second;
        if (first != line && row.subject->tool != ownCsvTool)
            return draft.guess("repeats", text("Results of one cell, such as lines %1 and %2, are taken for repeats of "
                                               "one measurement, and pooled.",
                                               first, line));
    }
}

/// Means of one cell cannot be pooled, so each repeat gets a row.
void addRowsOf(const ImportedRow& row, std::vector<ImportedRow>& rows, ImportDraft& draft)
{
    const auto digits = [](std::optional<int> count) { return count ? QString::number(*count) : QString(); };
    const auto output = [&](const ImportedResult& result) { return digits(result.summary.outputTokens); };
    const auto newPrompt = [&](const ImportedResult& result) {
        return modeInfo(result.summary.cell.mode).addedTokens > 0 ? digits(result.summary.promptTokens) : QString();
    };
    for (const ImportedRow& ofOutput :
         areAskedLengths(row, output) ? splitByLength(row, "tg", output) : std::vector{row}) {
        for (const ImportedRow& ofPrompt : splitByLength(ofOutput, "pp", newPrompt)) {
            std::map<CellSide, int> seen;
            const auto repeat = [&](const ImportedResult& result) {
                const int count = result.isSample ? 1 : ++seen[sideOf(result)];
                return count > 1 ? QString::number(count) : QString();
            };
            for (ImportedRow& part : splitRow(ofPrompt, "repeat", repeat)) {
                tellOfPooling(part, draft);
                rows.push_back(std::move(part));
            }
        }
    }
}

/// A row for each subject, or for several that differ in nothing that a row shows.
std::vector<ImportedRow> rowsOfSubjects(ImportDraft& draft)
{
    const std::vector<std::optional<TextMap>> tags = tellingSettings(draft.subjects);
    std::vector<ImportedRow> rows;
    rows.reserve(draft.subjects.size());
    std::vector<size_t> placeOfSubject;
    QHash<QStringList, size_t> places;
    for (size_t index = 0; index < draft.subjects.size(); ++index) {
        const ImportSubject& subject = draft.subjects[index];
        RowSpec spec{.server = subject.server.isEmpty() ? subject.tool : subject.server,
                     .model = subject.label.model,
                     .quant = subject.label.quant,
                     .setup = {.name = subject.setupName, .tags = tags[index].value_or(TextMap())},
                     .contexts = QList<int>()};
        size_t place = rows.size();
        if (tags[index]) {
            const QStringList identity =
                QStringList{subject.tool, spec.server, spec.model, spec.quant, subject.setupName} +
                tags[index]->keys() + tags[index]->values();
            place = *places.insert(identity, places.value(identity, place));
        }
        if (place == rows.size())
            rows.push_back({std::move(spec), &subject});
        placeOfSubject.push_back(place);
    }
    for (ImportedResult& result : draft.results)
        rows[placeOfSubject[result.subject]].results.push_back(&result);
    return rows;
}

} // namespace

std::vector<ImportedRow> importedRowsOf(ImportDraft& draft)
{
    std::vector<ImportedRow> bySubject = rowsOfSubjects(draft);
    std::vector<ImportedRow> rows;
    rows.reserve(bySubject.size());
    const auto add = [&](ImportedRow& row) {
        if (row.results.size() > 1 && hasSharedCell(row))
            addRowsOf(row, rows, draft);
        else if (!row.results.empty())
            rows.push_back(std::move(row));
    };
    for (ImportedRow& row : bySubject) {
        if (!headingsCompete(row, draft.subjects)) {
            add(row);
            continue;
        }
        draft.guess("headings",
                    "Tables under different headings are taken for different setups, and named after them.");
        for (ImportedRow& part : splitByHeading(row, draft.subjects))
            add(part);
    }
    for (ImportedRow& row : rows) {
        // A name alone would hide the tags that keep two rows apart.
        if (Setup& setup = row.spec.setup; !setup.name.isEmpty() && !setup.tags.isEmpty())
            setup.name += ' ' + Setup{.tags = setup.tags}.label();
    }
    return rows;
}

} // namespace twinbench
