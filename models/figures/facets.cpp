#include "models/figures/facets.h"

#include "models/common/text.h"
#include "models/compare/row_pairing.h"
#include "models/display/chart_spec.h"
#include "models/views/quant_order.h"
#include "models/views/setup_words.h"

#include <algorithm>

namespace twinbench {
namespace {

constexpr std::array allFacets{Facet::Model, Facet::Quant, Facet::Setup, Facet::Tag, Facet::Server, Facet::Machine};

/// A plan's only server has a name such as "local", which says less than the kind of server.
QString serverWords(const SourceRow& row)
{
    const RowResult& result = *row.result;
    const bool isNamed = !result.given.server.isEmpty() || row.session->isImported() ||
                         row.session->plan().servers.size() > 1 || !result.visit;
    const QString name = isNamed ? result.serverName() : result.visit->server.dialect;
    // The "server" of a plain table.
    return name == "table" ? QString() : name;
}

} // namespace

RowFacets::RowFacets(const SourceRows& rows, const QString& tag)
{
    // Two sessions may spell one model or quant in two ways. Within a session, a spelling may be all that tells rows
    // apart.
    QHash<QString, std::pair<const Session*, QString>> firstSpellings;
    for (const SourceRow& row : rows) {
        const auto spelled = [&](const QString& key, const QString& own) {
            if (!firstSpellings.contains(key))
                firstSpellings[key] = {row.session, own};
            return firstSpellings[key].first == row.session ? own : firstSpellings[key].second;
        };
        const RowResult& result = *row.result;
        const QString machine = result.visit ? result.machineName() : row.session->machineName();
        const bool holdsSeveralMachines = result.visit && machine != row.session->machineName();
        const QString value = result.spec.setup.tags.value(tag);
        auto& values = m_values.emplace_back();
        values = {spelled("model " + modelSpellingKey(result.modelName()), result.modelName()),
                  spelled("quant " + quantSpellingKey(result.label.quant), result.label.quant),
                  setupParts(result, tag).join(", "),
                  value.isEmpty() ? value : tagWords(tag, value),
                  serverWords(row),
                  row.side.isEmpty() || holdsSeveralMachines ? machine : row.side};
        for (QString& words : values)
            words = oneLine(words, 120);
    }
}

QStringList RowFacets::valuesOf(Facet facet, const QList<int>& rows) const
{
    QStringList values;
    for (const int row : rows)
        values << of(row, facet);
    values.removeDuplicates();
    values.removeAll(QString());
    return values;
}

Facets RowFacets::varying(const QList<int>& rows) const
{
    Facets found;
    for (const Facet facet : allFacets) {
        if (std::any_of(rows.begin(), rows.end(), [&](int row) { return of(row, facet) != of(rows.first(), facet); }))
            found.insert(facet);
    }
    return found;
}

Facets RowFacets::varyingWithin(Facet within, const QList<int>& rows) const
{
    QHash<QString, QList<int>> groups;
    for (const int row : rows)
        groups[of(row, within)] << row;
    Facets found;
    for (const QList<int>& group : std::as_const(groups))
        found.merge(varying(group));
    return found;
}

QString RowFacets::words(int row, const Facets& facets) const
{
    const auto part = [&](Facet facet) { return facets.contains(facet) ? of(row, facet) : QString(); };
    QStringList parts{(part(Facet::Model) + ' ' + part(Facet::Quant)).trimmed(), part(Facet::Setup), part(Facet::Tag),
                      part(Facet::Server), part(Facet::Machine)};
    parts.removeAll(QString());
    parts.removeDuplicates();
    return parts.join(", ");
}

QHash<int, QString> RowFacets::labels(const QList<int>& rows, const Facets& facets, std::optional<Facet> within) const
{
    QHash<int, QString> labels;
    QHash<QString, int> repeats;
    for (const int row : rows) {
        QString label = words(row, facets);
        if (label.isEmpty() && !facets.empty())
            label = facets.contains(Facet::Setup) ? "default" : "not stated";
        const int count = ++repeats[(within ? of(row, *within) : QString()) + '\n' + label];
        labels[row] = count > 1 ? text("%1 #%2", label, count).trimmed() : label;
    }
    return labels;
}

QHash<int, int> RowFacets::colours(const QList<int>& rows, Facets facets) const
{
    facets.erase(Facet::Quant);
    QHash<QString, int> hues;
    QHash<QString, QString> firstQuants;
    bool quantVaries = false;
    for (const int row : rows) {
        const QString others = words(row, facets);
        if (!hues.contains(others)) {
            hues.insert(others, static_cast<int>(hues.size()));
            firstQuants[others] = of(row, Facet::Quant);
        }
        quantVaries |= firstQuants[others] != of(row, Facet::Quant);
    }
    QHash<int, int> colours;
    for (const int row : rows) {
        const int hue = hues[words(row, facets)];
        const auto step = quantStep(of(row, Facet::Quant));
        colours[row] = step && hues.size() == 1 ? chartColour::shade(*step)
                       : step && quantVaries    ? chartColour::shade(*step, hue)
                                                : hue;
    }
    return colours;
}

QList<int> RowFacets::inOrder(QList<int> rows) const
{
    QHash<QString, qsizetype> firstPlaces;
    QHash<int, std::pair<qsizetype, double>> ranks;
    for (const int row : std::as_const(rows)) {
        const QString& model = of(row, Facet::Model);
        ranks[row] = {*firstPlaces.insert(model, firstPlaces.value(model, firstPlaces.size())),
                      -quantWidth(of(row, Facet::Quant))};
    }
    std::stable_sort(rows.begin(), rows.end(), [&](int a, int b) { return ranks.value(a) < ranks.value(b); });
    return rows;
}

QStringList varyingTags(const SourceRows& rows)
{
    std::set<QString> names;
    for (const SourceRow& row : rows) {
        const TextMap& first = rows.first().result->spec.setup.tags;
        const TextMap& own = row.result->spec.setup.tags;
        for (const QString& name : own.keys() + first.keys()) {
            if (own.value(name) != first.value(name) && name != machineTag)
                names.insert(name);
        }
    }
    return {names.begin(), names.end()};
}

} // namespace twinbench
