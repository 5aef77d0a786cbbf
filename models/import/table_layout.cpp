#include "models/import/table_layout.h"

#include "models/input/typed_numbers.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace twinbench {
namespace {

/// A column whose values have decimals and seldom repeat is taken for a measurement, not a setting.
bool looksMeasured(const RawTable& table, int column)
{
    QSet<QString> distinct;
    bool fractional = false;
    for (const RawRow& row : table.rows) {
        const QString cell = row.cells.value(column);
        distinct << cell;
        fractional = fractional || (readNumber(cell) && !readCount(cell));
    }
    return fractional && distinct.size() * 2 > std::ssize(table.rows);
}

/// What was asked or answered, or a remark on it.
bool namesText(const QString& key)
{
    static const QRegularExpression words(
        "^(system_|user_)?(prompt|question|query|input|output|response|reply|answer|completion|content|message|text|"
        "generated_text|notes?|comments?|remarks?)(_(text|preview))?$");
    return key.contains(words);
}

/// A label is a few words, or flags. Free text has a run of ordinary words, or ends as a sentence does.
bool holdsFreeText(const RawTable& table, int column)
{
    static const QRegularExpression prose(R"((^| )(\pL+,? ){5}\pL|\pL \pL+[.?!]$|\n)");
    return std::any_of(table.rows.begin(), table.rows.end(), [&](const RawRow& row) {
        const QString cell = row.cells.value(column);
        return cell.size() > 200 || (cell.size() > 8 && cell.contains(prose));
    });
}

bool holdsModes(const RawTable& table, int column)
{
    QSet<QString> distinct;
    for (const RawRow& row : table.rows)
        distinct << row.cells.value(column);
    return std::any_of(distinct.cbegin(), distinct.cend(),
                       [](const QString& cell) { return static_cast<bool>(parseMode(cell)); });
}

} // namespace

bool namesAnOutcome(const QString& key)
{
    static const QRegularExpression words(
        "(^|_)(time|timestamp|date|at|id|index|trial|run|runs|rep|repeat|repetition|iteration|sample|seed|salt|notes?|"
        "comments?|std|stddev|sd|avg|mean|p\\d\\d|min|max|low|high|ms|s|seconds|tps|power|watts|energy|perplexity|"
        "duration|latency|memory|bytes|sec|tokens)(_|$)");
    static const QRegularExpression settings(
        "_(name|label)$|^(num_|n_|max_)?(draft|speculative)_(tokens|max|min)$|^max_(batch|num|kv|context|model)");
    return key.isEmpty() || (key.contains(words) && !key.contains(settings));
}

QString joinedCells(const RawRow& row, const QList<int>& columns)
{
    QString joined;
    joined.reserve(100);
    for (const int column : columns)
        joined.append(row.cells.value(column)).append('\n');
    return joined;
}

TableLayout::TableLayout(const RawTable& table, const QMap<QString, ColumnRole>& byHand)
    : m_isOwn((table.has("cache_proof") || table.has("kl_floor")) && table.has("findings"))
{
    QList<int> unknown;
    for (int column = 0; column < table.keys.size(); ++column) {
        const QString& key = table.keys[column];
        auto guess = byHand.contains(key) ? ColumnGuess{byHand[key], Statistic::Unstated, -1} : guessColumn(key);
        if (guess && guess->role == ColumnRole::Mode && !holdsModes(table, column))
            guess->role = ColumnRole::Setting;
        // "system" is a machine or a system prompt.
        if (guess && guess->rank >= 0 && key == "system" && holdsFreeText(table, column))
            guess.reset();
        // "PPL (%)" and "+PPL" are changes against another row.
        static const QRegularExpression change(R"(^\s*\+|\(\s*[+%]|%\s*$)");
        if (guess && guess->rank >= 0 && guess->role.isQualityResult() && table.columns[column].contains(change))
            guess.reset();
        if (!guess && !m_isOwn && (!namesAnOutcome(key) || namesText(key)))
            unknown << column;
        m_guesses.push_back(guess.value_or(ColumnGuess()));
    }
    if (!m_isOwn)
        m_doubts = settleLengthColumns(table, m_guesses);
    keepBestOfEachRole();
    // Its own CSV counts the cached tokens of cells whose mode already says what they are.
    if (m_isOwn || has(ColumnRole::Mode)) {
        m_columns.remove(ColumnRole::CachedTokens);
        m_columns.remove(ColumnRole::PrefillTokens);
    }
    findUnknownSettings(table, unknown);
}

void TableLayout::keepBestOfEachRole()
{
    const auto standing = [&](int column) {
        return std::pair(m_guesses[column].rank, m_guesses[column].statistic != Statistic::Unstated);
    };
    for (int column = 0; column < std::ssize(m_guesses); ++column) {
        if (const int best = columnOf(roleOf(column)); best < 0 || standing(column) < standing(best))
            m_columns[roleOf(column)] = column;
    }
    for (int column = 0; column < std::ssize(m_guesses); ++column) {
        // Of two columns with one role, the second becomes a setting if it names the row, so that it still keeps rows
        // apart. Any other is ignored.
        const ColumnRole role = roleOf(column);
        if (role.kind > ColumnRole::Setting && role != ColumnRole::Status && columnOf(role) != column)
            m_guesses[column].role = role.kind <= ColumnRole::Setup ? ColumnRole::Setting : ColumnRole::Ignored;
    }
}

/// A column of unknown meaning is a setting if it tells apart rows that would otherwise be pooled.
void TableLayout::findUnknownSettings(const RawTable& table, const QList<int>& unknown)
{
    if (unknown.isEmpty())
        return;
    const QList<int> identity =
        subjectColumns() + columnsOf({ColumnRole::Context, ColumnRole::CachedTokens, ColumnRole::PrefillTokens,
                                      ColumnRole::Mode, ColumnRole::Concurrency});
    QHash<QString, const RawRow*> firstOfCell;
    QSet<int> differing;
    for (const RawRow& row : table.rows) {
        const RawRow*& first = firstOfCell[joinedCells(row, identity)];
        first = first ? first : &row;
        for (const int column : unknown) {
            if (first->cells.value(column) != row.cells.value(column))
                differing << column;
        }
    }
    for (const int column : unknown) {
        if (!differing.contains(column) || roleOf(column) != ColumnRole::Ignored || looksMeasured(table, column))
            continue;
        const bool isNamedText = namesText(table.keys[column]) && !readCount(table.rows.front().cells.value(column));
        if (isNamedText || holdsFreeText(table, column)) {
            m_tellingText = m_textKeepsRowsApart ? m_tellingText : column;
            m_textKeepsRowsApart = m_textKeepsRowsApart || !isNamedText;
        } else {
            m_guesses[column].role = ColumnRole::Setting;
        }
    }
}

template <class Wanted>
QList<int> TableLayout::columnsWhere(Wanted isWanted) const
{
    QList<int> columns;
    for (int column = 0; column < std::ssize(m_guesses); ++column) {
        if (isWanted(roleOf(column)))
            columns << column;
    }
    return columns;
}

QList<int> TableLayout::columnsOf(std::initializer_list<ColumnRole> roles) const
{
    return columnsWhere([&](ColumnRole role) { return std::find(roles.begin(), roles.end(), role) != roles.end(); });
}

QList<int> TableLayout::subjectColumns() const
{
    return columnsOf({ColumnRole::Setting, ColumnRole::Machine, ColumnRole::Server, ColumnRole::Model,
                      ColumnRole::Quant, ColumnRole::Setup});
}

QList<int> TableLayout::speedColumns() const
{
    return columnsWhere([](ColumnRole role) { return role.isRequestSpeed(); });
}

QList<int> TableLayout::otherFigureColumns() const
{
    return columnsWhere([](ColumnRole role) { return role.kind == ColumnRole::Figure && !isSpeed(role.metric); });
}

Statistic TableLayout::statistic() const
{
    Statistic stated = Statistic::Unstated;
    for (const int column : speedColumns())
        stated = std::max(stated, m_guesses[column].statistic);
    return stated;
}

} // namespace twinbench
