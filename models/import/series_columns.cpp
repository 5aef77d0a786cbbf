#include "models/import/series_columns.h"

#include "models/import/figure_units.h"
#include "models/import/table_layout.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

using ColumnRoles = QMap<QString, ColumnRole>;

/// A column that holds one speed of one of the things compared.
struct SeriesColumn {
    int index = 0;
    QString heading;
    /// The name of the column that it goes into.
    QString figure;
};

bool namesSpeed(const QString& name)
{
    const auto guess = guessColumn(columnKey(name));
    return guess ? guess->role.isRequestSpeed() : speedAtLength(name).has_value();
}

/// Splits "Fast prefill (tok/s)" before the speed, and "Prefill (fast)" after it. "max tps" is no series.
std::optional<SeriesColumn> splitSeriesName(const RawTable& table, int index)
{
    const QString name = table.columns[index].left(100);
    for (qsizetype at = 1; at < name.size(); ++at) {
        if ((name[at] == ' ' || name[at] == '_') && namesSpeed(name.sliced(at + 1))) {
            return namesAnOutcome(columnKey(name.first(at)))
                       ? std::nullopt
                       : std::optional(SeriesColumn{index, name.first(at), name.sliced(at + 1)});
        }
    }
    static const QRegularExpression bracketed(R"(^(.+?) ?\(([^()]+)\)$)");
    const auto match = bracketed.match(name);
    if (!namesSpeed(match.captured(1)) || namesAnOutcome(columnKey(match.captured(2))))
        return std::nullopt;
    return SeriesColumn{index, match.captured(2), match.captured(1)};
}

bool holdsOnlyFigures(const RawTable& table, int index)
{
    const auto isFigure = [&](const RawRow& row) {
        const auto number = readNumber(withoutAboutSign(row.cells.value(index)));
        return number && !QStringList{"x", "×", "%", "k"}.contains(number->unit);
    };
    const auto isGap = [&](const RawRow& row) {
        return isBlankCell(row.cells.value(index)) || row.cells[index] == "OOM";
    };
    const auto figures = std::count_if(table.rows.begin(), table.rows.end(), isFigure);
    return figures > 0 &&
           figures * 2 >= std::ssize(table.rows) - std::count_if(table.rows.begin(), table.rows.end(), isGap);
}

QStringList distinctOf(const QList<SeriesColumn>& series, QString SeriesColumn::*member)
{
    QStringList values;
    for (const SeriesColumn& column : series)
        values << column.*member;
    values.removeDuplicates();
    return values;
}

/// Columns that were given one and the same speed by hand.
QList<SeriesColumn> seriesByHand(const RawTable& table, const ColumnRoles& roles)
{
    QList<SeriesColumn> series;
    for (int index = 0; index < table.keys.size(); ++index) {
        if (const ColumnRole role = roles.value(table.keys[index]); role.isRequestSpeed()) {
            const auto split = splitSeriesName(table, index);
            series << SeriesColumn{index, split ? split->heading : table.columns[index], role.name()};
        }
    }
    return series;
}

QList<SeriesColumn> guessedSeries(const RawTable& table, const TableCaption& caption, ColumnRoles& roles)
{
    QList<SeriesColumn> named;
    QList<SeriesColumn> bare;
    QList<int> bareIndexes;
    for (int index = 0; index < table.keys.size(); ++index) {
        const QString& key = table.keys[index];
        if (namesSpeed(table.columns[index]))
            return {};
        if (roles.contains(key) || guessColumn(key))
            continue;
        if (const auto split = splitSeriesName(table, index)) {
            named << *split;
        } else if (index > 0 && !namesAnOutcome(key) && holdsOnlyFigures(table, index)) {
            bare << SeriesColumn{index, table.columns[index], "value"};
            bareIndexes << index;
        }
    }
    if (!named.isEmpty() || bare.size() < 2)
        return named;
    const auto role = roles.contains("value") ? roles["value"] : roleOfBareFigures(table, bareIndexes, caption);
    if (role)
        roles["value"] = *role;
    const auto isQuant = [](const SeriesColumn& column) { return looksLikeQuant(column.heading); };
    return role || std::all_of(bare.cbegin(), bare.cend(), isQuant) ? bare : QList<SeriesColumn>();
}

/// Names the column that the headings go into, and gives it a role. "2 workers" becomes 2 under "workers".
QString nameHeadings(QStringList& headings, const QString& given, ColumnRoles& roles)
{
    static const QRegularExpression countOf(R"(^(\d+) ([A-Za-z]+?)s?$)");
    const auto all = [&](auto holds) { return std::all_of(headings.cbegin(), headings.cend(), holds); };
    const QString noun = countOf.match(headings.first()).captured(2);
    QString name = given.isEmpty() ? "heading" : given;
    ColumnRole role = given.isEmpty() ? ColumnRole::Setup : ColumnRole::Setting;
    if (all(looksLikeQuant)) {
        role = ColumnRole::Quant;
    } else if (all(looksLikeMachine)) {
        role = ColumnRole::Machine;
    } else if (!noun.isEmpty() && all([&](const QString& each) { return countOf.match(each).captured(2) == noun; })) {
        name = noun + 's';
        role = ColumnRole::Setting;
        headings.replaceInStrings(countOf, "\\1");
    } else if (all([](const QString& each) { return !labelFromWords(each).quant.isEmpty(); })) {
        role = ColumnRole::Model;
    }
    if (const QString key = columnKey(name); !roles.contains(key) && !guessColumn(key))
        roles[key] = role;
    return name;
}

/// The labels of the rows are looked for in the first column. A corner such as "workers \ speculation" shows where
/// they are.
void moveCornerToFront(RawTable& table)
{
    const qsizetype corner = table.columns.indexOf(QRegularExpression(R"(.+ \\ .+)"));
    if (corner < 1)
        return;
    QStringList names = table.columns;
    names.move(corner, 0);
    for (RawRow& row : table.rows) {
        row.cells.resize(std::max(row.cells.size(), names.size()));
        row.cells.move(corner, 0);
    }
    table.setColumns(names);
}

} // namespace

std::optional<ColumnRole> roleOfBareFigures(const RawTable& table, const QList<int>& columns,
                                            const TableCaption& caption)
{
    bool allAreTimes = true;
    bool anyIsLong = false;
    for (const RawRow& row : table.rows) {
        for (const int column : columns) {
            if (const auto number = readNumber(withoutAboutSign(row.cells.value(column)))) {
                allAreTimes = allAreTimes && millisecondsIn(number->unit);
                anyIsLong = anyIsLong || millisecondsIn(number->unit) > 1;
            }
        }
    }
    // Milliseconds alone could as well be the time for each token.
    return allAreTimes && (anyIsLong || caption.namesTtft) ? Metric::Ttft : caption.figures;
}

void stackSeriesColumns(RawTable& table, const TableCaption& caption, ColumnRoles& roles)
{
    moveCornerToFront(table);
    QList<SeriesColumn> series = seriesByHand(table, roles);
    if (series.isEmpty())
        series = guessedSeries(table, caption, roles);
    const QStringList headings = distinctOf(series, &SeriesColumn::heading);
    const QStringList figures = distinctOf(series, &SeriesColumn::figure);
    if (headings.size() < 2 || figures.size() == series.size())
        return;
    const auto labelsOf = [&, width = table.columns.size()](QStringList cells) {
        cells.resize(width);
        for (auto column = series.crbegin(); column != series.crend(); ++column)
            cells.removeAt(column->index);
        return cells;
    };
    QStringList names = labelsOf(table.columns);
    // A corner such as "workers \ speculation" names both the rows and the columns.
    QStringList corner = names.value(0).split('\\');
    // "workers" before bare numbers names them, and not the rows.
    const auto isCount = [](const QString& word) { return readCount(word).has_value(); };
    if (corner.size() == 1 && corner.first().endsWith('s') && !isCount(table.rows.front().cells.value(0)) &&
        std::all_of(headings.cbegin(), headings.cend(), isCount))
        corner.prepend("setup");
    if (corner.size() == 2)
        names.first() = corner.first().trimmed();
    else if (!names.isEmpty() && names.first().isEmpty())
        names.first() = looksLikeQuant(table.rows.front().cells.value(0)) ? "quant" : "setup";
    QStringList values = headings;
    names << nameHeadings(values, corner.size() == 2 ? corner.last().trimmed() : QString(), roles);
    for (const RawRow& row : std::exchange(table.rows, {})) {
        for (int heading = 0; heading < headings.size() && std::ssize(table.rows) <= limits::maxImportResults;
             ++heading) {
            QStringList own(figures.size());
            for (const SeriesColumn& column : std::as_const(series)) {
                if (column.heading == headings[heading])
                    own[figures.indexOf(column.figure)] = row.cells.value(column.index);
            }
            table.rows.push_back({row.line, labelsOf(row.cells) << values[heading] << own});
        }
    }
    table.setColumns(names + figures);
}

void spreadTestRows(RawTable& table, const ColumnRoles& roles)
{
    constexpr qsizetype mostTests = 100;
    const auto holdsRates = [&](const QString& key) {
        return !roles.contains(key) && (isBareRate(key) || key == "value");
    };
    const qsizetype rate = std::find_if(table.keys.cbegin(), table.keys.cend(), holdsRates) - table.keys.cbegin();
    for (int column = 0; column < table.keys.size() && rate < table.keys.size(); ++column) {
        QStringList tests;
        for (size_t index = 0; index < table.rows.size() && tests.size() <= mostTests; ++index) {
            if (const QString cell = table.rows[index].cells.value(column); !tests.contains(cell))
                tests << cell;
        }
        const qsizetype distinct = tests.size();
        tests.removeIf([](const QString& cell) { return !namesSpeed(cell); });
        if (column == rate || roles.contains(table.keys[column]) || distinct > mostTests || tests.size() * 2 < distinct)
            continue;
        const auto others = [&, width = table.columns.size()](QStringList cells) {
            cells.resize(width);
            cells.removeAt(std::max<qsizetype>(column, rate));
            cells.removeAt(std::min<qsizetype>(column, rate));
            return cells;
        };
        for (RawRow& row : table.rows) {
            QStringList own(tests.size());
            if (const qsizetype test = tests.indexOf(row.cells.value(column)); test >= 0)
                own[test] = row.cells.value(rate);
            row.cells = others(row.cells) + own;
        }
        // "pp" alone could be a length, but here it is known for a rate.
        static const QRegularExpression bare("^(pp|tg|prefill|decode|generation)$",
                                             QRegularExpression::CaseInsensitiveOption);
        return table.setColumns(others(table.columns) + tests.replaceInStrings(bare, "\\1 t/s"));
    }
}

void stackFigureRows(RawTable& table, ColumnRoles& roles)
{
    static const QRegularExpression figureAtTier("^(.+?) ?(?:@| at ) ?(.+)$");
    QStringList figures;
    QStringList tiers;
    for (const RawRow& row : table.rows) {
        const auto match = figureAtTier.match(row.cells.value(0).left(100));
        if (!namesSpeed(match.captured(1)) || !readCount(match.captured(2)))
            return;
        figures << match.captured(1);
        tiers << match.captured(2);
    }
    QStringList headings = table.columns.mid(1);
    if (headings.isEmpty())
        return;
    QStringList names{nameHeadings(headings, {}, roles), "context"};
    names << figures;
    names.removeDuplicates();
    const std::vector<RawRow> rows = std::exchange(table.rows, {});
    for (int column = 0; column < headings.size(); ++column) {
        QHash<QString, size_t> placeOfTier;
        for (int index = 0; index < tiers.size() && std::ssize(table.rows) <= limits::maxImportResults; ++index) {
            if (!placeOfTier.contains(tiers[index])) {
                placeOfTier[tiers[index]] = table.rows.size();
                table.rows.push_back({rows[index].line, {headings[column], tiers[index]}});
                table.rows.back().cells.resize(names.size());
            }
            table.rows[placeOfTier[tiers[index]]].cells[names.indexOf(figures[index])] =
                rows[index].cells.value(column + 1);
        }
    }
    table.setColumns(names);
}

} // namespace twinbench
