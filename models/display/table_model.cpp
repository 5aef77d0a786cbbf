#include "models/display/table_model.h"

#include "models/common/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {
namespace {

/// The size of a figure that is written with its unit, such as "3.21 s" or "16K".
std::optional<double> magnitudeOf(const QString& figure)
{
    static const QRegularExpression shape(R"(^[~×±<>≥≤ ]*([-+]?[\d,]*\.?\d+) ?(\p{L}*))");
    static const QHash<QString, double> units{{"s", 1e3},  {"min", 6e4}, {"h", 3.6e6}, {"K", 1024}, {"M", 1 << 20},
                                              {"kB", 1e3}, {"MB", 1e6},  {"GB", 1e9},  {"TB", 1e12}};
    const auto match = shape.match(QString(figure).replace(u'−', u'-'));
    if (!match.hasMatch())
        return std::nullopt;
    return match.captured(1).remove(',').toDouble() * units.value(match.captured(2), 1);
}

struct SortKey {
    /// Numbers come before words.
    std::optional<double> number;
    QString words;
    bool known = true;
};

SortKey sortKeyOf(const Value& value, bool numeric)
{
    if (const auto* words = std::get_if<QString>(&value.variant()))
        return {numeric ? magnitudeOf(*words) : std::nullopt, words->toCaseFolded(),
                !words->isEmpty() && *words != "–"};
    const auto number = value.number();
    return number && !std::isnan(*number) ? SortKey{number} : SortKey{.known = false};
}

bool sortsBefore(const SortKey& a, const SortKey& b)
{
    if (a.number.has_value() != b.number.has_value())
        return a.number.has_value();
    return a.number ? *a.number < *b.number : a.words < b.words;
}

} // namespace

void TableModel::setTable(Table table)
{
    if (table == m_table)
        return;
    beginResetModel();
    m_table = std::move(table);
    m_numeric.clear();
    for (int column = 0; column < m_table.columns.size(); ++column)
        m_numeric.push_back(m_table.isNumeric(column));
    arrange();
    endResetModel();
}

int TableModel::shownRow(int sourceRow) const
{
    const auto found = std::find(m_order.begin(), m_order.end(), sourceRow);
    return found == m_order.end() ? -1 : static_cast<int>(found - m_order.begin());
}

Table TableModel::sorted() const
{
    Table table = m_table;
    for (size_t row = 0; row < m_order.size(); ++row)
        table.rows[row] = m_table.rows[m_order[row]];
    return table;
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(index.column());
    if (role == Qt::DisplayRole)
        return oneLine(m_table.rows[m_order[index.row()]][index.column()].display(), 2000);
    return {};
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(section);
    return role == Qt::DisplayRole ? m_table.columns[section] : QVariant();
}

void TableModel::sort(int column, Qt::SortOrder order)
{
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const std::vector<int> before = m_order;
    m_sortColumn = column;
    m_sortOrder = order;
    arrange();
    for (const QModelIndex& held : persistentIndexList())
        changePersistentIndex(held, index(shownRow(before[held.row()]), held.column()));
    emit layoutChanged({}, VerticalSortHint);
}

void TableModel::arrange()
{
    m_order.resize(m_table.rows.size());
    std::iota(m_order.begin(), m_order.end(), 0);
    if (m_sortColumn < 0 || m_sortColumn >= columnCount())
        return;
    std::vector<SortKey> keys;
    for (const auto& row : m_table.rows)
        keys.push_back(sortKeyOf(row[m_sortColumn], m_numeric[m_sortColumn]));
    std::stable_sort(m_order.begin(), m_order.end(), [&](int a, int b) {
        if (!keys[a].known || !keys[b].known)
            return keys[a].known && !keys[b].known;
        return m_sortOrder == Qt::AscendingOrder ? sortsBefore(keys[a], keys[b]) : sortsBefore(keys[b], keys[a]);
    });
}

QVariant TableModel::alignmentOf(int column) const
{
    return static_cast<int>(Qt::AlignVCenter | (m_numeric[column] ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace twinbench
