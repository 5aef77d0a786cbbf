#include "models/input/text_tables.h"

#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>
#include <utility>

namespace twinbench {
namespace {

constexpr qsizetype widestTable = 500;
constexpr qsizetype longestSurrounding = 20'000;

QStringList markdownCells(QStringView line)
{
    static const QRegularExpression lineBreak(" ?<br ?/?> ?");
    static const QRegularExpression link(R"(\[([^\[\]]*)\]\([^()]*\))");
    QStringList cells;
    line = line.sliced(line.startsWith('|') ? 1 : 0);
    while (line.endsWith('|'))
        line.chop(1);
    for (QStringView cell : line.tokenize(u'|')) {
        cell = cell.trimmed();
        while (cell.size() > 2 && cell.front() == cell.back() && (cell.front() == '*' || cell.front() == '`'))
            cell = cell.sliced(1, cell.size() - 2);
        cells << (cell.contains(u"<br") || cell.contains(u"](")
                      ? cell.left(1000).toString().replace(lineBreak, " ").replace(link, "\\1")
                      : cell.toString());
        if (cells.size() > widestTable)
            break;
    }
    return cells;
}

bool isMarkdownRule(QStringView line)
{
    return line.contains('|') && line.contains('-') &&
           std::all_of(line.begin(), line.end(), [](QChar letter) { return QStringView(u"|-: \t").contains(letter); });
}

/// Follows a text line by line, and gathers its Markdown tables.
class MarkdownScanner {
public:
    void read(QStringView line, int number)
    {
        const bool continues = !m_tables.empty() && (line.startsWith('|') || (m_previousIsRow && line.contains('|')));
        if (isMarkdownRule(line) && m_previous.contains('|'))
            readRule(line, number);
        else if (continues && m_previous.startsWith('|') && !line.endsWith('|') && line.startsWith('|'))
            m_tables.back().damagedLines << number;
        else if (continues)
            readRow(line, number);
        else
            readProse(line);
        m_previousIsRow = continues || (isMarkdownRule(line) && !m_tables.empty());
        m_previous = line;
    }

    std::vector<RawTable> finish()
    {
        if (!m_tables.empty())
            m_tables.back().after = m_between;
        return std::move(m_tables);
    }

private:
    void startTable(const QStringList& names)
    {
        if (!m_tables.empty())
            m_tables.back().after = m_between;
        m_tables.push_back({.syntax = RawTable::Syntax::Markdown, .before = std::exchange(m_between, {})});
        m_tables.back().setColumns(names);
        m_hasHeading = false;
    }

    /// Only now does the line before turn out to be a header, and neither a row nor prose.
    void readRule(QStringView line, int number)
    {
        if (!m_previousIsRow) {
            m_between.chop(std::min(m_previous.size(), longestSurrounding) + 1);
        } else if (auto& rows = m_tables.back().rows; !rows.empty() && rows.back().line == number - 1) {
            rows.pop_back();
            if (m_resumedAt == number - 1) {
                m_between = m_tables.back().before;
                m_tables.pop_back();
            }
        }
        startTable(markdownCells(line.endsWith('|') ? m_previous.first(m_previous.lastIndexOf('|')) : m_previous));
    }

    void readRow(QStringView line, int number)
    {
        // Rows go on after a program's other output. After a heading, they are a table of their own.
        if (m_hasHeading) {
            startTable(QStringList(m_tables.back().columns));
            m_resumedAt = number;
        }
        QStringList cells = markdownCells(line);
        for (; line.endsWith(u"||") && cells.size() < m_tables.back().columns.size(); line.chop(1))
            cells << QString();
        m_tables.back().rows.push_back({number, cells});
    }

    void readProse(QStringView line)
    {
        if (m_between.size() > 3 * longestSurrounding)
            m_between = m_between.left(longestSurrounding) + m_between.right(longestSurrounding);
        m_between.append(line.left(longestSurrounding)).append('\n');
        m_hasHeading = m_hasHeading || line.startsWith('#') || line.startsWith(u"**");
    }

    std::vector<RawTable> m_tables;
    QString m_between;
    QStringView m_previous;
    bool m_previousIsRow = false;
    bool m_hasHeading = false;
    int m_resumedAt = 0;
};

/// Reads one record at a time, by RFC 4180. If the delimiter is a space, it takes two or more to end a cell.
class RecordScanner {
public:
    RecordScanner(QStringView text, QChar delimiter, int firstLine = 1)
        : m_rest(text), m_delimiter(delimiter), m_line(firstLine)
    {
    }

    bool atEnd() const { return m_rest.isEmpty(); }
    QStringView nextLine() const { return m_rest.left(m_rest.indexOf('\n')); }

    /// A cell that equals the one in `above` shares its string, which keeps a long table small in memory.
    RawRow next(const QStringList& above = {})
    {
        RawRow row{m_line};
        row.cells.reserve(above.size());
        for (bool more = true; more;) {
            skipSpaces();
            const QStringView cell = m_rest.startsWith('"') ? quoted() : plain();
            const qsizetype index = row.cells.size();
            if (index <= widestTable)
                row.cells << (index < above.size() && above[index] == cell ? above[index] : cell.toString());
            more = !m_rest.isEmpty() && m_rest.front() != '\n';
            m_rest = m_rest.sliced(m_rest.isEmpty() ? 0 : 1);
        }
        ++m_line;
        return row;
    }

private:
    void skipSpaces()
    {
        while (m_rest.startsWith(' '))
            m_rest = m_rest.sliced(1);
    }

    bool endsCell(qsizetype at) const
    {
        if (at >= m_rest.size() || m_rest[at] == '\n')
            return true;
        return m_rest[at] == m_delimiter && (m_delimiter != ' ' || m_rest.sliced(at + 1).startsWith(' '));
    }

    QStringView plain()
    {
        qsizetype end = 0;
        while (!endsCell(end))
            ++end;
        const QStringView cell = m_rest.first(end).trimmed();
        m_rest = m_rest.sliced(end);
        return cell;
    }

    /// A quote that is never closed is an ordinary letter, so that it cannot swallow the rows below.
    QStringView quoted()
    {
        const QStringView reach = m_rest.left(longestSurrounding);
        qsizetype close = reach.indexOf('"', 1);
        bool escapes = false;
        for (; close > 0 && reach.sliced(close + 1).startsWith('"'); escapes = true)
            close = reach.indexOf('"', close + 2);
        qsizetype end = close + 1;
        while (!endsCell(end) && m_rest[end] == ' ')
            ++end;
        if (close < 0 || !endsCell(end))
            return plain();
        QStringView cell = m_rest.sliced(1, close - 1);
        m_line += static_cast<int>(cell.count('\n'));
        m_rest = m_rest.sliced(end);
        if (escapes)
            cell = m_unescaped = cell.toString().replace("\"\"", "\"");
        return cell.trimmed();
    }

    QStringView m_rest;
    QChar m_delimiter;
    int m_line;
    QString m_unescaped;
};

struct HeaderPlace {
    qsizetype offset = -1;
    int line = 0;
    QChar delimiter;
    qsizetype score = 0;
};

qsizetype filledCells(const QStringList& cells)
{
    return cells.size() - cells.count(QString());
}

/// How many of a line's cells are known as the names of columns. Numbers head the columns of a grid, but a row of
/// results has round numbers too. So they count only if all are known, and each lies beyond the one before.
qsizetype headerScore(const QStringList& cells, const std::function<bool(const QString&)>& isKnown)
{
    qsizetype words = 0;
    QList<int> tiers;
    for (const QString& cell : cells) {
        const auto count = readCount(cell);
        if (count || readNumber(cell).value_or(TypedNumber{.unit = "none"}).unit.isEmpty())
            tiers << (count && isKnown(cell) ? *count : 0);
        else if (isKnown(cell))
            ++words;
    }
    const auto goes = [&](auto wrongWay) {
        return std::adjacent_find(tiers.begin(), tiers.end(), wrongWay) == tiers.end();
    };
    return words + (!tiers.contains(0) && (goes(std::greater_equal()) || goes(std::less_equal())) ? tiers.size() : 0);
}

/// Where a cell of a table that is aligned with spaces stands in its line.
struct CellSpan {
    qsizetype start = 0;
    qsizetype end = 0;
};

QList<CellSpan> spansOf(QStringView line)
{
    static const QRegularExpression cell(R"([^ ]+(?: [^ ]+)*)");
    QList<CellSpan> spans;
    for (const auto& match : cell.globalMatch(line.left(longestSurrounding).toString()))
        spans << CellSpan{match.capturedStart(), match.capturedEnd()};
    return spans;
}

/// Spaces do not mark a blank cell, so the cells of a short row go under the names that they stand below. The row stays
/// short if one stands below no name, or below two.
void placeByPosition(RawRow& row, const QList<CellSpan>& own, const QList<CellSpan>& header)
{
    if (own.size() != row.cells.size() || own.size() >= header.size() || own.size() < 2)
        return;
    QStringList placed(header.size());
    for (qsizetype index = 0; index < own.size(); ++index) {
        const auto isAbove = [&](CellSpan name) { return name.start < own[index].end && own[index].start < name.end; };
        const qsizetype column = std::find_if(header.begin(), header.end(), isAbove) - header.begin();
        if (std::count_if(header.begin(), header.end(), isAbove) != 1 || !placed[column].isEmpty())
            return;
        placed[column] = row.cells[index];
    }
    row.cells = placed;
}

/// For a table that is aligned with spaces. `header` gains the corner above the rows' names, if that is empty.
void alignRow(RawTable& table, QList<CellSpan>& header, RawRow& row, QStringView line)
{
    const QList<CellSpan> own = spansOf(line);
    if (table.rows.empty() && own.size() >= 2 && header.size() == table.columns.size() && !header.isEmpty() &&
        own.first().end < header.first().start && !readNumber(row.cells.first())) {
        header.prepend({0, own.first().end});
        table.setColumns(QStringList{QString()} + table.columns);
    }
    placeByPosition(row, own, header);
}

/// Removes the lines of words at a table's end, which head the next table.
QString takeTitleRows(RawTable& table)
{
    QStringList titles;
    for (; !table.rows.empty(); table.rows.pop_back()) {
        const QStringList& cells = table.rows.back().cells;
        if (filledCells(cells) > 1 || cells.first().isEmpty() || readCount(cells.first()))
            break;
        titles.prepend(cells.first());
    }
    return titles.join('\n');
}

HeaderPlace findHeader(QStringView text, const std::function<bool(const QString&)>& isKnown)
{
    // Verbose tools print some hundred lines before their results.
    constexpr qsizetype searched = 400'000;
    HeaderPlace best;
    std::map<std::pair<qsizetype, char16_t>, HeaderPlace> byWidth;
    forEachLine(text.left(searched), [&](QStringView line, int number) {
        if (best.score >= 2 && number > best.line + 20)
            return;
        for (const char16_t delimiter : {u'\t', u';', u',', u' '}) {
            const QStringList cells =
                line.contains(delimiter) ? RecordScanner(line, delimiter).next().cells : QStringList();
            if (filledCells(cells) < 2)
                continue;
            const HeaderPlace place{line.data() - text.data(), number, delimiter, headerScore(cells, isKnown)};
            const auto isCount = [](const QString& cell) { return readCount(cell).has_value(); };
            if (place.score > best.score && (best.score < 2 || std::none_of(cells.begin(), cells.end(), isCount)))
                best = place;
            if (delimiter != ' ')
                ++byWidth.try_emplace({cells.size(), delimiter}, HeaderPlace{place.offset, number, delimiter})
                      .first->second.score;
        }
    });
    if (best.score >= 2)
        return best;
    best = {};
    for (const auto& entry : byWidth) {
        if (entry.second.score >= std::max<qsizetype>(best.score, 2))
            best = entry.second;
    }
    return best;
}

} // namespace

std::vector<RawTable> markdownTables(const QString& text)
{
    MarkdownScanner scanner;
    forEachLine(text, [&](QStringView line, int number) { scanner.read(line.trimmed(), number); });
    return scanner.finish();
}

QStringList cellsOfLine(QStringView line, QChar delimiter)
{
    return delimiter == '|' ? markdownCells(line.trimmed()) : RecordScanner(line, delimiter).next().cells;
}

std::vector<RawTable> delimitedTables(const QString& text, const std::function<bool(const QString& name)>& isKnown)
{
    const HeaderPlace header = findHeader(text, isKnown);
    if (header.offset < 0)
        return {};
    RecordScanner scanner(QStringView(text).sliced(header.offset), header.delimiter, header.line);
    std::vector<RawTable> tables{
        {.delimiter = header.delimiter, .before = text.left(header.offset).right(longestSurrounding)}};
    QList<CellSpan> nameSpans = spansOf(scanner.nextLine());
    QStringList above = scanner.next().cells;
    tables.back().setColumns(above);
    while (!scanner.atEnd()) {
        const QStringView line = header.delimiter == ' ' ? scanner.nextLine() : QStringView();
        RawRow row = scanner.next(above);
        RawTable& table = tables.back();
        if (filledCells(row.cells) == 0)
            continue;
        above = row.cells;
        // If several files were joined with cat, each brings its own header, which starts a new table.
        const auto isNumeral = [](const QString& cell) { return !cell.isEmpty() && cell.front().isDigit(); };
        const bool mayBeHeader = row.cells.size() != table.columns.size() ||
                                 row.cells.first() == table.columns.first() ||
                                 std::none_of(row.cells.cbegin(), row.cells.cend(), isNumeral);
        if (mayBeHeader && headerScore(row.cells, isKnown) >= std::max<qsizetype>(2, header.score / 2)) {
            tables.push_back({.delimiter = header.delimiter, .before = takeTitleRows(table)});
            tables.back().setColumns(row.cells);
            nameSpans = spansOf(line);
        } else if (scanner.atEnd() && !text.endsWith('\n') &&
                   (row.cells.size() < table.columns.size() || row.cells.last().startsWith('"'))) {
            tables.back().damagedLines << row.line;
        } else {
            if (header.delimiter == ' ')
                alignRow(table, nameSpans, row, line);
            table.rows.push_back(std::move(row));
        }
    }
    return tables;
}

} // namespace twinbench
