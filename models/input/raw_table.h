#pragma once

#include <QStringList>

#include <vector>

namespace twinbench {

struct RawRow {
    /// In the file, from 1.
    int line = 0;
    QStringList cells;
};

/// A table as a file spells it, before anything is known of its meaning.
struct RawTable {
    enum class Syntax { Json, Markdown, Delimited };

    Syntax syntax = Syntax::Delimited;
    QChar delimiter;
    QStringList columns;
    /// The columns as `columnKey` spells them.
    QStringList keys;
    /// A row can have more or fewer cells than there are columns.
    std::vector<RawRow> rows;
    /// The text between this table and its neighbours.
    QString before;
    QString after;
    /// The headings that it stands under, outermost first, and the last line of words above it that is no heading.
    QStringList headings;
    QString caption;
    /// As much of these as tells it from the text's other tables.
    QStringList place;
    /// The lines at which a record begins that is damaged or cut off.
    QList<int> damagedLines;

    void setColumns(QStringList names);
    int indexOf(const char* key) const { return static_cast<int>(keys.indexOf(QLatin1String(key))); }
    bool has(const char* key) const { return indexOf(key) >= 0; }
    /// Empty if there is no such column.
    QString cell(const RawRow& row, const char* key) const { return row.cells.value(indexOf(key)); }
};

/// One spelling for all ways to write a column's name: "Decode (tok/s)" is "decode_tok_s".
QString columnKey(const QString& name);

/// Calls `visit(line, number)` for each line.
template <class Visit>
void forEachLine(QStringView text, Visit visit)
{
    int number = 0;
    for (const QStringView line : text.tokenize(u'\n'))
        visit(line, ++number);
}

} // namespace twinbench
