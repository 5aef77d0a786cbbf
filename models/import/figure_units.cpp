#include "models/import/figure_units.h"

#include "models/common/text.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// The tok/s in one "t/s", "k tok/s" or "tok/min".
std::optional<double> tokensPerSecondIn(const QString& unit)
{
    static const QRegularExpression rate(R"(^(k ?)?(?:tps|t(?:ok(?:en)?s?)? ?(?:/|per) ?(?:s(?:ec(?:ond)?)?|(min)))$)");
    const auto match = rate.match(unit);
    if (!match.hasMatch())
        return std::nullopt;
    return (match.capturedLength(1) > 0 ? 1000.0 : 1.0) / (match.capturedLength(2) > 0 ? 60 : 1);
}

/// The milliseconds in one "ms/tok" or "s per token".
std::optional<double> tokenMillisecondsIn(const QString& unit)
{
    static const QRegularExpression each(R"(^(\w+) ?(?:/| per) ?t(?:ok(?:en)?)?$)");
    return millisecondsIn(each.match(unit).captured(1));
}

std::optional<double> asTokensPerSecond(double value, const QString& unit)
{
    if (const auto scale = unit == "k" ? 1000 : tokensPerSecondIn(unit))
        return value * *scale;
    const auto each = tokenMillisecondsIn(unit);
    return each ? std::optional(1000 / (value * *each)) : std::nullopt;
}

std::optional<double> asMilliseconds(double value, const QString& unit)
{
    static const QRegularExpression minutesAndSeconds(R"(^m(?:in)? ?([0-5]?\d(?:\.\d+)?) ?s(?:ec)?$)");
    if (const auto scale = millisecondsIn(unit))
        return value * *scale;
    const auto match = minutesAndSeconds.match(unit);
    return match.hasMatch() ? std::optional(value * 6e4 + match.captured(1).toDouble() * 1e3) : std::nullopt;
}

Error contradictedUnit(const RawTable& table, int column, ColumnRole role)
{
    const QString unit = unitInName(table.columns[column]);
    return {text("“%1” is in %2, which cannot be read as %3.", oneLine(table.columns[column], 40), unit, role.name()),
            millisecondsIn(unit) ? text("If it is the time to the first token, use --column %1=ttft_s. For a speed, "
                                        "add a column of the tokens divided by the seconds.",
                                        table.keys[column])
                                 : QString("Choose a role in that unit, or correct the column's name.")};
}

} // namespace

std::optional<double> millisecondsIn(const QString& unit)
{
    static const QHash<QString, double> units{
        {"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3},  {"μs", 1e-3},     {"ms", 1},    {"msec", 1},     {"milliseconds", 1},
        {"s", 1e3},   {"sec", 1e3}, {"secs", 1e3}, {"seconds", 1e3}, {"min", 6e4}, {"minutes", 6e4}};
    return units.contains(unit) ? std::optional(units[unit]) : std::nullopt;
}

QString unitInName(const QString& name)
{
    static const QRegularExpression rate(
        "(?:^|_)(k_?)?(?:tps|t(?:ok(?:en)?s?)?_(?:per_)?(?:s|sec|second|(min|minute)))(?:_|$)");
    static const QRegularExpression each(
        "(?:^|_)([nuµμm]?s|msec|secs?|(?:milli)?seconds)_(?:per_)?t(?:ok(?:en)?)?(?:_|$)");
    static const QRegularExpression other(
        "(?:^|_)([nuµμ]?s(?=$)|ms|msec|secs?|(?:milli)?seconds|minutes|[gm]i?b(?=$))(?:_|$)");
    // Elsewhere in a name, "min" is a minimum and "s" is anything.
    static const QRegularExpression bracketed(R"([(\[](s|min|%)[)\]])");
    // "Time to first token (s)" and "Time per token (s)" are no tokens a second.
    static const QRegularExpression perToken("per_(?:output_)?tok(?:en)?_([a-z]+)$");
    const QString key = columnKey(name.left(200)).replace("first_token", "first").replace(perToken, "\\1_tok");
    if (const auto match = rate.match(key); match.hasMatch())
        return QString(match.capturedLength(1) > 0 ? "k " : "") + (match.capturedLength(2) > 0 ? "tok/min" : "tok/s");
    if (const auto match = each.match(key); match.hasMatch())
        return match.captured(1) + "/tok";
    const auto match = other.match(key);
    return match.hasMatch() ? match.captured(1) : bracketed.match(name).captured(1);
}

bool isUnitOfSpeed(const QString& unit)
{
    return millisecondsIn(unit) || tokensPerSecondIn(unit) || tokenMillisecondsIn(unit);
}

std::optional<double> inUnitOfRole(double value, const QString& unit, ColumnRole role)
{
    const QString own = role.kind == ColumnRole::Figure ? metricInfo(role.metric).unit
                        : role == ColumnRole::WeightsGb ? "GB"
                                                        : "ms";
    if (own == "tok/s")
        return asTokensPerSecond(value, unit);
    if (const auto rate = role == ColumnRole::TokenMs ? asTokensPerSecond(value, unit) : std::nullopt)
        return 1000 / *rate;
    if (own == "ms")
        return asMilliseconds(value, unit);
    if (const auto scale = own == "GB" ? gigabytesIn(unit) : std::nullopt)
        return value * *scale;
    return unit == own.toLower() ? std::optional(value) : std::nullopt;
}

bool dropRemark(TypedNumber& number)
{
    static const QRegularExpression remark(R"( ?(\\?[*†‡]{1,3}|\([+−-] ?[\d.,]{1,8} ?%\))$)");
    const qsizetype length = number.unit.size();
    return length > 0 && number.unit.remove(remark).size() < length;
}

void writeUnitIntoCells(RawTable& table, int column, const QString& unit)
{
    for (RawRow& row : table.rows) {
        const QString cell = row.cells.value(column);
        auto number = readNumber(withoutAboutSign(cell));
        if (!number)
            continue;
        const qsizetype remark = number->unit.size();
        dropRemark(*number);
        if (number->unit.isEmpty())
            row.cells[column] = cell.chopped(remark).trimmed() + ' ' + unit + cell.right(remark);
    }
}

Result<> applyStatedUnits(RawTable& table, const QMap<QString, ColumnRole>& chosen)
{
    for (int column = 0; column < table.keys.size(); ++column) {
        const ColumnRole role = chosen.value(table.keys[column]);
        const QString unit = role.kind >= ColumnRole::WeightsGb ? unitInName(table.columns[column]) : QString();
        if (unit.isEmpty())
            continue;
        if (!inUnitOfRole(1, unit, role))
            return contradictedUnit(table, column, role);
        writeUnitIntoCells(table, column, unit);
    }
    return {};
}

} // namespace twinbench
