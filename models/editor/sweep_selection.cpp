#include "models/editor/sweep_selection.h"

#include "models/common/text.h"
#include "models/views/quant_order.h"

#include <algorithm>

namespace twinbench {
namespace {

bool passesNameFilter(const QString& names, const QString& typed)
{
    const QStringList alternatives = typed.simplified().split(',', Qt::SkipEmptyParts);
    const auto isMet = [&](const QString& alternative) {
        const QStringList words = alternative.split(' ', Qt::SkipEmptyParts);
        return !words.isEmpty() && std::all_of(words.begin(), words.end(), [&](const QString& word) {
            return names.contains(word, Qt::CaseInsensitive);
        });
    };
    return alternatives.isEmpty() || std::any_of(alternatives.begin(), alternatives.end(), isMet);
}

} // namespace

SweepSelection::SweepSelection(SweepDocument& document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(&document, &SweepDocument::replaced, this, [this] {
        m_nameFilter.clear();
        m_hidden.clear();
        m_folded.clear();
        m_choice = {};
    });
}

QList<ModelGroup> SweepSelection::groups() const
{
    const QHash<QString, QString> setups =
        m_nameFilter.isEmpty() ? QHash<QString, QString>() : setupLabelsOf(m_document);
    QList<ModelGroup> groups;
    QHash<QString, qsizetype> places;
    QHash<QString, double> widths;
    for (const RowSpec& row : m_document.rows()) {
        const QString model = m_document.modelNameOf(row);
        const QString quant = m_document.labelOf(row).quant;
        if (m_hidden.contains(row.key) ||
            !passesNameFilter(QStringList{model, quant, setups[row.key]}.join(' '), m_nameFilter))
            continue;
        if (!places.contains(model)) {
            places[model] = groups.size();
            groups << ModelGroup{model};
        }
        groups[places[model]].rows << row;
        widths[row.key] = quantWidth(quant);
    }
    // The two rows of "Is B faster than A?" stay in that order.
    if (m_document.plan().asksWhichIsFaster())
        return groups;
    for (ModelGroup& group : groups) {
        std::stable_sort(group.rows.begin(), group.rows.end(),
                         [&](const RowSpec& a, const RowSpec& b) { return widths.value(a.key) > widths.value(b.key); });
    }
    return groups;
}

QStringList SweepSelection::rowsInView() const
{
    QStringList keys;
    for (const ModelGroup& group : groups()) {
        for (const RowSpec& row : group.rows)
            keys << row.key;
    }
    return keys;
}

QStringList SweepSelection::chosenRows() const
{
    const QStringList inView = rowsInView();
    QStringList chosen = inView;
    chosen.removeIf([&](const QString& key) { return !m_choice.rows.contains(key); });
    return chosen.isEmpty() ? inView : chosen;
}

void SweepSelection::setNameFilter(const QString& typed)
{
    if (std::exchange(m_nameFilter, typed) != typed)
        emit viewChanged();
}

void SweepSelection::setHiddenRows(const QSet<QString>& keys)
{
    if (std::exchange(m_hidden, keys) != keys)
        emit viewChanged();
}

void SweepSelection::setFolded(const QString& model, bool folded)
{
    if (folded == isFolded(model))
        return;
    if (folded)
        m_folded.insert(model);
    else
        m_folded.remove(model);
    emit viewChanged();
}

void SweepSelection::choose(Choice choice)
{
    if (choice == m_choice)
        return;
    m_choice = std::move(choice);
    emit choiceChanged();
}

void SweepSelection::chooseAround(const QString& rowKey)
{
    Choice around{.isAroundCell = true};
    for (const ModelGroup& group : groups()) {
        QStringList keys;
        for (const RowSpec& row : group.rows)
            keys << row.key;
        // A model's only row is better seen among the other models.
        if (keys.size() > 1 && keys.contains(rowKey))
            around.rows = keys;
    }
    choose(around);
}

void SweepSelection::clear()
{
    choose({});
    m_document.unpickCell();
}

QHash<QString, QString> setupLabelsOf(const SweepDocument& document)
{
    const QList<RowSpec> rows = document.rows();
    QList<QStringList> parts;
    for (const RowSpec& row : rows) {
        const RowResult* known = document.result(row.key);
        const GivenNames given = known ? known->given : GivenNames();
        parts << QStringList{given.server.isEmpty() ? row.server : given.server,
                             given.setup.isEmpty() ? row.setup.label() : given.setup};
    }
    const bool severalServers =
        std::any_of(parts.begin(), parts.end(), [&](const QStringList& own) { return own[0] != parts[0][0]; });
    QHash<QString, QString> labels;
    for (qsizetype index = 0; index < rows.size(); ++index) {
        QStringList shown = parts[index].mid(severalServers ? 0 : 1);
        shown.removeAll(QString());
        labels[rows[index].key] = oneLine(shown.join(" · "));
    }
    return labels;
}

} // namespace twinbench
