#include "models/input/prose_tables.h"

#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

using IsKnownName = std::function<bool(const QString&)>;

enum class CellGap { Tab, Spaces, OneSpace };

CellGap gapIn(const QString& line)
{
    return line.contains('\t') ? CellGap::Tab : line.trimmed().contains("  ") ? CellGap::Spaces : CellGap::OneSpace;
}

/// With single spaces, a unit or a deviation stays with its figure.
QStringList proseCells(const QString& line, CellGap gap)
{
    static const QRegularExpression spaces(" {2,}");
    static const QRegularExpression oneSpace(R"((?<!±) +(?! |±|(?:ms|s|sec|min|tok/s|t/s|GB)(?: |$)))");
    QStringList cells =
        gap == CellGap::Tab ? line.split('\t') : line.trimmed().split(gap == CellGap::Spaces ? spaces : oneSpace);
    for (QString& cell : cells)
        cell = cell.trimmed();
    return cells;
}

bool isFigureCell(const QString& cell)
{
    const auto number = readNumber(withoutAboutSign(cell));
    return number && number->unit.size() <= 5;
}

/// A sentence may hold figures too, but with single spaces a row has nothing else after its name.
bool isRowOfFigures(const QStringList& cells, CellGap gap)
{
    const auto isFigureOrGap = [](const QString& cell) {
        return isFigureCell(cell) || isBlankCell(cell) || cell == "OOM";
    };
    return cells.size() >= 2 && std::any_of(cells.begin() + 1, cells.end(), isFigureCell) &&
           (gap != CellGap::OneSpace || std::all_of(cells.begin() + 1, cells.end(), isFigureOrGap));
}

/// "Context Fast prefill Fast TTFT": each name ends at a word that is known, or at the unit in brackets after it.
QStringList namesEndingInKnownWords(const QStringList& words, const IsKnownName& isKnown)
{
    QStringList names;
    bool isOpen = false;
    for (const QString& word : words) {
        const bool isUnit = word.startsWith('(') && !names.isEmpty();
        if (isOpen || isUnit)
            names.last() += ' ' + word;
        else
            names << word;
        isOpen = !isUnit && !isKnown(word);
    }
    return names;
}

/// The names in `line`, if it can head a row of `width` cells. The corner above the rows' names may be empty.
QStringList proseHeader(const QString& line, CellGap gap, qsizetype width, const IsKnownName& isKnown)
{
    QStringList names = proseCells(line, gap);
    if (gap == CellGap::OneSpace && names.size() > width)
        names = namesEndingInKnownWords(names, isKnown);
    if (gap != CellGap::Tab && names.size() == width - 1 && names.size() >= 2)
        names.prepend({});
    // Tiers and counts of workers head columns. A measurement does not.
    const auto isNoCount = [](const QString& name) { return isFigureCell(name) && !readCount(name); };
    const bool namesColumns = names.first().isEmpty() || std::any_of(names.cbegin(), names.cend(), isKnown) ||
                              std::none_of(names.cbegin(), names.cend(), isFigureCell);
    return names.size() == width && namesColumns && !isFigureCell(names.first()) &&
                   std::none_of(names.cbegin(), names.cend(), isNoCount)
               ? names
               : QStringList();
}

bool endsProseTable(const QString& line)
{
    return line.trimmed().isEmpty() || line.startsWith("```");
}

} // namespace

std::vector<RawTable> tablesInProse(const QString& text, const IsKnownName& isKnown)
{
    constexpr qsizetype longestPost = 100'000;
    constexpr size_t mostTables = 100;
    const QStringList lines = text.size() <= longestPost && !text.contains("\t\"") ? text.split('\n') : QStringList();
    std::vector<RawTable> tables;
    for (int index = 0; index < lines.size(); ++index) {
        const CellGap gap = gapIn(lines[index]);
        const QStringList first = proseCells(lines[index], gap);
        if (!isRowOfFigures(first, gap))
            continue;
        int header = index - 1;
        QStringList names = index > 0 ? proseHeader(lines[header], gap, first.size(), isKnown) : QStringList();
        if (const QString next = lines.value(index + 1); !next.trimmed().isEmpty() && names.isEmpty()) {
            // A header of tiers looks like a row of figures itself.
            header = index;
            names = proseHeader(lines[header], gap, proseCells(next, gap).size(), isKnown);
        }
        if (names.isEmpty() && gap == CellGap::OneSpace)
            continue;
        // Spaces after commas or semicolons only pad a delimited table.
        const bool isDelimited = names.value(0).endsWith(',') || names.value(0).endsWith(';');
        // A header of several lines, such as one with a row of units, comes from a spreadsheet too.
        const bool hasTallHeader =
            gap == CellGap::Tab && proseCells(lines.value(header - 1), gap).size() == names.size();
        if (names.isEmpty() || isDelimited || hasTallHeader || tables.size() == mostTables)
            return {};
        RawTable& table = tables.emplace_back(
            RawTable{.delimiter = gap == CellGap::Tab ? '\t' : ' ', .before = lines.first(header).join('\n')});
        table.setColumns(names);
        for (index = header + 1; index < lines.size() && !endsProseTable(lines[index]); ++index) {
            const QStringList cells = proseCells(lines[index], gap);
            // A file that was cut off, or joined to another, is for the reader of delimited tables.
            if (cells.size() != names.size() || cells == names ||
                std::count_if(cells.cbegin(), cells.cend(), isKnown) * 2 > cells.size() + 1)
                return {};
            table.rows.push_back({index + 1, cells});
        }
    }
    return tables;
}

} // namespace twinbench
