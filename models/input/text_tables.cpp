#include "models/input/text_tables.h"

#include <algorithm>
#include <map>

namespace twinbench {
namespace {

constexpr qsizetype widestTable = 500;
constexpr qsizetype longestSurrounding = 20'000;

QStringList markdownCells(QStringView line)
{
    QStringList cells;
    line = line.sliced(line.startsWith('|') ? 1 : 0);
    while (line.endsWith('|'))
        line.chop(1);
    for (QStringView cell : line.tokenize(u'|')) {
        cell = cell.trimmed();
        while (cell.size() > 2 && cell.front() == cell.back() && (cell.front() == '*' || cell.front() == '`'))
            cell = cell.sliced(1, cell.size() - 2);
        cells << cell.toString();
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

/// Reads one record at a time, by RFC 4180. If the delimiter is a space, it takes two or more to end a cell.
class RecordScanner {
public:
    RecordScanner(QStringView text, QChar delimiter, int firstLine = 1)
        : m_rest(text), m_delimiter(delimiter), m_line(firstLine)
    {
    }

    bool atEnd() const { return m_rest.isEmpty(); }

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
            const HeaderPlace place{line.data() - text.data(), number, delimiter,
                                    std::count_if(cells.begin(), cells.end(), isKnown)};
            if (place.score > best.score)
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
    std::vector<RawTable> tables;
    QString between;
    QStringView previous;
    bool previousIsRow = false;
    forEachLine(text, [&](QStringView line, int number) {
        line = line.trimmed();
        const bool continues = !tables.empty() && (line.startsWith('|') || (previousIsRow && line.contains('|')));
        if (isMarkdownRule(line) && previous.contains('|')) {
            if (previousIsRow && !tables.back().rows.empty() && tables.back().rows.back().line == number - 1)
                tables.back().rows.pop_back();
            if (!tables.empty())
                tables.back().after = between;
            tables.push_back({.syntax = RawTable::Syntax::Markdown, .before = std::exchange(between, {})});
            tables.back().setColumns(
                markdownCells(line.endsWith('|') ? previous.first(previous.lastIndexOf('|')) : previous));
        } else if (continues && previous.startsWith('|') && !line.endsWith('|') && line.startsWith('|')) {
            tables.back().damagedLines << number;
        } else if (continues) {
            tables.back().rows.push_back({number, markdownCells(line)});
        } else if (between.size() < longestSurrounding) {
            between.append(line.left(longestSurrounding)).append('\n');
        }
        previousIsRow = continues || (isMarkdownRule(line) && !tables.empty());
        previous = line;
    });
    if (!tables.empty())
        tables.back().after = between;
    return tables;
}

std::vector<RawTable> delimitedTables(const QString& text, const std::function<bool(const QString& name)>& isKnown)
{
    const HeaderPlace header = findHeader(text, isKnown);
    if (header.offset < 0)
        return {};
    RecordScanner scanner(QStringView(text).sliced(header.offset), header.delimiter, header.line);
    std::vector<RawTable> tables{
        {.delimiter = header.delimiter, .before = text.left(header.offset).right(longestSurrounding)}};
    QStringList above = scanner.next().cells;
    tables.back().setColumns(above);
    while (!scanner.atEnd()) {
        RawRow row = scanner.next(above);
        const RawTable& table = tables.back();
        if (filledCells(row.cells) == 0)
            continue;
        above = row.cells;
        // If several files were joined with cat, each brings its own header, which starts a new table.
        const bool mayBeHeader = row.cells.size() != table.columns.size() || row.cells.first() == table.columns.first();
        if (mayBeHeader &&
            std::count_if(row.cells.cbegin(), row.cells.cend(), isKnown) >= std::max<qsizetype>(2, header.score / 2)) {
            tables.push_back({.delimiter = header.delimiter});
            tables.back().setColumns(row.cells);
        } else if (scanner.atEnd() && !text.endsWith('\n') &&
                   (row.cells.size() < table.columns.size() || row.cells.last().startsWith('"'))) {
            tables.back().damagedLines << row.line;
        } else {
            tables.back().rows.push_back(std::move(row));
        }
    }
    return tables;
}

} // namespace twinbench
