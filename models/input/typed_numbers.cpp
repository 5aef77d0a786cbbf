#include "models/input/typed_numbers.h"

#include "models/common/text.h"

#include <QVarLengthArray>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// Beyond any real figure, and within what a session stores.
constexpr double largestNumber = 4e12;

bool isDigit(QChar letter)
{
    return letter >= '0' && letter <= '9';
}

/// What is left of a character that did not decode. Beside a figure, that is usually a no-break space or a "±". Where
/// it could as well be a dash or a "µ", the cell has no figure.
constexpr QChar undecoded = QChar::ReplacementCharacter;

bool isMark(QChar letter)
{
    return letter == '.' || letter == ',';
}

/// The digits that a cell begins with, their marks and their exponent.
QStringView numeralOf(QStringView cell)
{
    const auto digitAt = [&](qsizetype at) { return at < cell.size() && isDigit(cell[at]); };
    qsizetype end = 0;
    for (; end < cell.size(); ++end) {
        const QChar letter = cell[end];
        if (isDigit(letter) || (isMark(letter) && digitAt(end + 1)))
            continue;
        const bool groups = letter.isSpace() || letter == undecoded || QStringView(u"'’_").contains(letter);
        if (!(groups && end > 0 && digitAt(end + 1) && digitAt(end + 2) && digitAt(end + 3) && !digitAt(end + 4)))
            break;
    }
    return cell.first(end);
}

enum class MarkUse { None, Decimal, Grouping, Either };

struct LastMark {
    MarkUse use = MarkUse::None;
    QChar mark;
};

LastMark lastMarkOf(QStringView numeral)
{
    const qsizetype at = std::max(numeral.lastIndexOf('.'), numeral.lastIndexOf(','));
    if (at < 0)
        return {};
    const QStringView head = numeral.first(at);
    if (head.contains(numeral[at]))
        return {MarkUse::Grouping, numeral[at]};
    const bool mayGroup = numeral.size() - at == 4 && at >= 1 && at <= 3 && head.front() != '0';
    return {mayGroup ? MarkUse::Either : MarkUse::Decimal, numeral[at]};
}

/// Whether "950?120" could be "950±120", or "95?105" a range, as well as a number with a thousands separator.
bool couldBeTwoNumbers(QStringView numeral)
{
    const qsizetype at = numeral.indexOf(undecoded);
    return at > 0 && numeral[at + 1] != '0' && numeral.sliced(at + 1, 3).toInt() <= 2 * numeral.first(at).toDouble();
}

bool hasDecimalMark(const LastMark& last, QChar decimalMark)
{
    return last.use == MarkUse::Decimal || (last.use == MarkUse::Either && last.mark == decimalMark);
}

std::optional<int> decimalsOf(QStringView cell, QChar decimalMark)
{
    const QStringView numeral = numeralOf(cell);
    if (cell.sliced(numeral.size()).startsWith('e', Qt::CaseInsensitive))
        return std::nullopt;
    const LastMark last = lastMarkOf(numeral);
    return hasDecimalMark(last, decimalMark) ? static_cast<int>(numeral.size() - numeral.lastIndexOf(last.mark)) - 1
                                             : 0;
}

/// Takes the number off the front of `rest`.
std::optional<double> takeNumber(QStringView& rest, QChar decimalMark)
{
    const QStringView numeral = numeralOf(rest);
    if (couldBeTwoNumbers(numeral))
        return std::nullopt;
    const LastMark last = lastMarkOf(numeral);
    const bool hasDecimals = hasDecimalMark(last, decimalMark);
    QVarLengthArray<QChar, 40> plain;
    qsizetype groupEnd = -1;
    for (qsizetype at = 0; at < numeral.size(); ++at) {
        if (isDigit(numeral[at])) {
            plain << numeral[at];
            continue;
        }
        if (groupEnd >= 0 && at != groupEnd)
            return std::nullopt;
        const bool isDecimal = hasDecimals && numeral[at] == last.mark;
        groupEnd = isDecimal ? -1 : at + 4;
        if (isDecimal)
            plain << QChar('.');
    }
    if (groupEnd >= 0 && groupEnd != numeral.size())
        return std::nullopt;
    rest = rest.sliced(numeral.size());
    if (rest.size() > 1 && rest.front().toLower() == 'e' && (isDigit(rest[1]) || rest[1] == '+' || rest[1] == '-')) {
        const qsizetype length = std::find_if_not(rest.begin() + 2, rest.end(), isDigit) - rest.begin();
        plain.append(rest.data(), length);
        rest = rest.sliced(length);
    }
    rest = rest.trimmed();
    if (rest.size() > 1 && rest[0] == undecoded && rest[1] == 's')
        return std::nullopt;
    if (rest.size() > 1 && rest[0] == undecoded && (rest[1].isLetter() || rest[1] == undecoded))
        rest = rest.sliced(1);
    bool readable = false;
    const double value = QStringView(plain.data(), plain.size()).toDouble(&readable);
    return readable && value <= largestNumber ? std::optional(value) : std::nullopt;
}

} // namespace

std::optional<TypedNumber> readNumber(QStringView cell, QChar decimalMark)
{
    constexpr double smallest = 1e-6;
    const auto decimals = decimalsOf(cell, decimalMark);
    const auto value = takeNumber(cell, decimalMark);
    if (!value || *value < smallest)
        return std::nullopt;
    TypedNumber number{.value = *value, .decimals = decimals};
    // The second is "±" after a spreadsheet has opened UTF-8 as Latin-1 and saved it again.
    for (const QStringView sign : {u"±", u"Â±", u"\uFFFD", u"+/-", u"+-"}) {
        if (cell.startsWith(sign)) {
            cell = cell.sliced(sign.size()).trimmed();
            if (cell.startsWith(undecoded))
                cell = cell.sliced(1);
            number.deviation = takeNumber(cell, decimalMark);
            // A larger number after it is more likely the upper end of a range.
            if (sign.front() == undecoded && number.deviation >= value)
                return std::nullopt;
        }
    }
    if (!cell.isEmpty())
        number.unit = cell.toString().toLower();
    return number;
}

QStringView withoutAboutSign(QStringView cell)
{
    return cell.startsWith('~') || cell.startsWith(u'≈') ? cell.sliced(1).trimmed() : cell;
}

std::optional<int> readCount(QStringView cell)
{
    const bool scaled = cell.endsWith('k', Qt::CaseInsensitive) || cell.endsWith('m', Qt::CaseInsensitive);
    const QChar mark = lastMarkOf(numeralOf(cell)).mark;
    const auto number = takeNumber(cell, scaled ? mark : QChar());
    const bool unitFits = scaled ? cell.size() == 1 : cell.isEmpty() || cell.startsWith(u"tok", Qt::CaseInsensitive);
    if (!number || !unitFits)
        return std::nullopt;
    const double count = *number * (!scaled ? 1 : cell.front().toLower() == 'k' ? 1024 : 1024 * 1024);
    if (count > 1 << 27 || (!scaled && count != std::floor(count)))
        return std::nullopt;
    return static_cast<int>(std::lround(count));
}

Result<QChar> decimalMarkOf(const RawTable& table, const QList<int>& columns)
{
    if (table.syntax == RawTable::Syntax::Json)
        return QChar('.');
    bool points = false;
    bool commas = false;
    const RawRow* doubtfulRow = nullptr;
    QString doubtful;
    const QChar usual = table.delimiter == ';' ? ',' : '.';
    for (const RawRow& row : table.rows) {
        for (const int column : columns) {
            const LastMark last = column < row.cells.size() ? lastMarkOf(numeralOf(row.cells[column])) : LastMark();
            if (last.use == MarkUse::Decimal || last.use == MarkUse::Grouping) {
                ((last.mark == '.') == (last.use == MarkUse::Decimal) ? points : commas) = true;
            } else if (last.use == MarkUse::Either &&
                       (!doubtfulRow || (last.mark != usual && doubtful.contains(usual)))) {
                doubtfulRow = &row;
                doubtful = row.cells[column];
            }
        }
    }
    if (points != commas)
        return QChar(points ? '.' : ',');
    if (!doubtfulRow || (!points && (table.delimiter == ',' || lastMarkOf(numeralOf(doubtful)).mark == usual)))
        return usual;
    return Error{text("Line %1: “%2” can be read with a decimal mark or a thousands separator, and the other figures "
                      "do not tell which.",
                      doubtfulRow->line, oneLine(doubtful, 40)),
                 "Choose the decimal mark (--decimal point or --decimal comma)."};
}

bool isBlankCell(QStringView cell)
{
    const auto isDash = [](QChar letter) { return letter.category() == QChar::Punctuation_Dash; };
    const auto is = [&](QStringView word) { return cell.compare(word, Qt::CaseInsensitive) == 0; };
    return std::all_of(cell.begin(), cell.end(), isDash) || is(u"n/a") || is(u"#n/a") || is(u"na") || is(u"null") ||
           is(u"nan");
}

} // namespace twinbench
