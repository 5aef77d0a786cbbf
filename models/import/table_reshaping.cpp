#include "models/import/table_reshaping.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"
#include "models/import/draft/tool_text.h"
#include "models/import/figure_units.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

/// The columns that make up one result of a table whose names hold lengths.
struct LengthGroup {
    /// Added to the row's own context, if it has one.
    int context = 0;
    /// The new tokens of a prefill on top of the context.
    std::optional<int> prefilled;
    std::optional<int> output;
    /// By the name of the speed.
    QMap<QString, int> columns;
};

/// `prompt` is the length that the table's other columns name, which a decode without one follows.
LengthGroup groupOfSpeed(const SpeedAtLength& speed, std::optional<int> prompt, bool hasContext)
{
    if (speed.role == Metric::Decode || speed.role == ColumnRole::TokenMs)
        return {speed.context.value_or(speed.isBenchTest || hasContext ? 0 : prompt.value_or(-1)), {}, speed.length};
    if (speed.length && (speed.context > 0 || hasContext))
        return {speed.context.value_or(0), speed.length};
    return {speed.length.value_or(speed.context.value_or(prompt.value_or(-1)))};
}

QList<LengthGroup> lengthGroups(const QMap<int, SpeedAtLength>& speeds, bool hasContext)
{
    QSet<int> prompts;
    for (const SpeedAtLength& speed : speeds) {
        if (speed.length && speed.role != Metric::Decode && speed.role != ColumnRole::TokenMs)
            prompts << *speed.length;
    }
    const auto prompt = hasContext ? 0 : prompts.size() == 1 ? std::optional(*prompts.begin()) : std::nullopt;
    QList<LengthGroup> groups;
    for (auto speed = speeds.begin(); speed != speeds.end(); ++speed) {
        const LengthGroup own = groupOfSpeed(*speed, prompt, hasContext);
        const auto found = std::find_if(groups.begin(), groups.end(), [&](const LengthGroup& group) {
            return group.context == own.context && group.prefilled == own.prefilled &&
                   !group.columns.contains(speed->speed);
        });
        LengthGroup& group = found != groups.end() ? *found : groups.emplace_back(own);
        group.output = own.output ? own.output : group.output;
        group.columns[speed->speed] = speed.key();
    }
    return groups;
}

/// Empty unless a name holds a length. Then it has the other speeds too.
QMap<int, SpeedAtLength> speedsAtLengths(const RawTable& table, const QMap<QString, ColumnRole>& roles)
{
    QMap<int, SpeedAtLength> speeds;
    bool anyHasLength = false;
    for (int column = 0; column < table.keys.size(); ++column) {
        const QString& key = table.keys[column];
        const auto speed = roles.contains(key) ? std::nullopt : speedAtLength(table.columns[column]);
        const ColumnRole role = roles.value(key, guessColumn(key).value_or(ColumnGuess()).role);
        anyHasLength = anyHasLength || speed;
        if (speed || role.isRequestSpeed())
            speeds[column] = speed.value_or(SpeedAtLength{key, role});
    }
    return anyHasLength ? speeds : QMap<int, SpeedAtLength>();
}

QStringList lengthCells(const LengthGroup& group, std::optional<int> ownContext)
{
    const auto digits = [](std::optional<int> count) { return count ? QString::number(*count) : QString(); };
    const bool isKnown = ownContext && group.context >= 0;
    return {isKnown ? digits(*ownContext + group.context + group.prefilled.value_or(0)) : QString(),
            digits(group.prefilled), digits(group.output)};
}

} // namespace

bool isTierHeading(const QString& name)
{
    const int tokens = readCount(name).value_or(0);
    return tokens >= 128 && tokens % 128 == 0;
}

void mergeUnitsRow(RawTable& table, const QMap<QString, ColumnRole>& roles)
{
    static const QRegularExpression unit(
        R"(^[(\[]?(k|k tokens|tokens|ms|s|sec|seconds|min|[GM]i?B|t(ok(ens)?)?/s(ec)?|tps)?[)\]]?$)",
        QRegularExpression::CaseInsensitiveOption);
    const QStringList units = table.rows.front().cells;
    static const QRegularExpression brackets(R"(^[(\[]|[)\]]$)");
    const auto bare = [](const QString& cell) { return cell.left(40).toLower().remove(brackets); };
    const bool namesUnit =
        std::any_of(units.begin(), units.end(), [&](const QString& cell) { return isUnitOfSpeed(bare(cell)); }) &&
        std::none_of(units.begin(), units.end(),
                     [](const QString& cell) { return readNumber(withoutAboutSign(cell)).has_value(); });
    if (units.size() > table.columns.size() || (!namesUnit && units.filter(unit).size() < units.size()))
        return;
    table.rows.erase(table.rows.begin());
    QStringList names = table.columns;
    for (int column = 0; column < units.size(); ++column) {
        const QString merged = text("%1 (%2)", names[column], units[column]);
        if (!units[column].isEmpty() && !roles.contains(table.keys[column]) && guessColumn(columnKey(merged)))
            names[column] = merged;
        else if (isUnitOfSpeed(bare(units[column])))
            writeUnitIntoCells(table, column, bare(units[column]));
    }
    table.setColumns(names);
}

void splitPairedColumns(RawTable& table, const QMap<QString, ColumnRole>& roles)
{
    static const QRegularExpression pair(R"(^([^/(\[]+?) ?/ ?([^/(\[]+?)( ?[(\[].*| t\w*/s)?$)");
    static const QRegularExpression slash(R"( / |/(?= ?[~\d]))");
    for (int column = 0; column < table.columns.size(); ++column) {
        const auto match = pair.match(table.columns[column].left(100));
        const QStringList halves{match.captured(1) + match.captured(3), match.captured(2) + match.captured(3)};
        const auto isSpeedName = [](const QString& name) {
            return guessColumn(columnKey(name)).value_or(ColumnGuess()).role.isRequestSpeed() || speedAtLength(name);
        };
        if (roles.contains(table.keys[column]) || !std::all_of(halves.begin(), halves.end(), isSpeedName))
            continue;
        for (RawRow& row : table.rows) {
            if (column >= row.cells.size())
                continue;
            QStringList parts = row.cells[column].split(slash);
            // A lone figure could be either of the two.
            if (const QString whole = row.cells[column]; parts.size() != 2)
                parts = QStringList(2, readNumber(withoutAboutSign(whole)) ? whole + " / ?" : whole);
            row.cells[column] = parts[0].trimmed();
            row.cells.insert(column + 1, parts[1].trimmed());
        }
        table.setColumns(table.columns.first(column) + halves + table.columns.sliced(column + 1));
    }
}

void dropRaggedRows(RawTable& table, ImportDraft& draft)
{
    const qsizetype width = table.columns.size();
    // A grid's rows end where the model ran out of memory, and its header may lack the corner.
    const bool isGrid = std::count_if(table.columns.cbegin(), table.columns.cend(), isTierHeading) >= 2;
    const auto isFigure = [](const QString& cell) { return readNumber(withoutAboutSign(cell)).has_value(); };
    qsizetype figuresEnd = 0;
    for (const RawRow& row : table.rows) {
        for (qsizetype column = figuresEnd; column < std::min(width, row.cells.size()); ++column)
            figuresEnd = isFigure(row.cells[column]) ? column + 1 : figuresEnd;
    }
    for (qsizetype column = figuresEnd; column < width; ++column)
        figuresEnd =
            guessColumn(table.keys[column]).value_or(ColumnGuess()).role.isRequestSpeed() ? column + 1 : figuresEnd;
    const qsizetype fewest = isGrid && table.delimiter != ' ' ? 0 : figuresEnd;
    const qsizetype most = width + (isGrid && isTierHeading(table.columns.first()) ? 1 : 0);
    std::erase_if(table.rows, [&](const RawRow& row) {
        const bool isLong = std::any_of(row.cells.begin() + std::min(row.cells.size(), most), row.cells.end(),
                                        [](const QString& extra) { return !extra.isEmpty(); });
        const bool isShort = row.cells.size() < fewest && row.cells.size() > 1 &&
                             std::any_of(row.cells.begin() + 1, row.cells.end(), isFigure);
        return (isLong || isShort) && !isWholeRow(table, row, draft);
    });
}

void stackLengthColumns(RawTable& table, QMap<QString, ColumnRole>& roles, ImportDraft& draft)
{
    const QMap<int, SpeedAtLength> speeds = speedsAtLengths(table, roles);
    if (speeds.isEmpty())
        return;
    const int context = TableLayout(table, roles).columnOf(ColumnRole::Context);
    const int unit = tokensPerUnit(table.keys.value(context));
    const QList<LengthGroup> groups = lengthGroups(speeds, context >= 0);
    const auto labelsOf = [&, width = table.columns.size()](const QStringList& cells) {
        QStringList labels;
        for (int column = 0; column < width; ++column) {
            if (!speeds.contains(column) && column != context)
                labels << cells.value(column);
        }
        return labels;
    };
    QStringList figures;
    for (const SpeedAtLength& speed : speeds)
        figures << speed.speed;
    figures.removeDuplicates();
    for (const RawRow& row : std::exchange(table.rows, {})) {
        const size_t before = table.rows.size();
        const auto ownContext = context < 0 ? 0 : tokensIn(row.cells.value(context), unit);
        for (qsizetype index = 0; index < groups.size() && std::ssize(table.rows) <= limits::maxImportResults;
             ++index) {
            QStringList own;
            for (const QString& figure : std::as_const(figures))
                own << row.cells.value(groups[index].columns.value(figure, -1));
            // A row without any figure is kept once, to be counted as left out.
            if (own.count(QString()) < own.size() || (index == groups.size() - 1 && table.rows.size() == before))
                table.rows.push_back({row.line, labelsOf(row.cells) + lengthCells(groups[index], ownContext) + own});
        }
    }
    const auto isTest = [](const SpeedAtLength& speed) { return speed.isBenchTest; };
    draft.guess("lengths in names", std::any_of(speeds.begin(), speeds.end(), isTest)
                                        ? "Columns such as “pp512” and “tg128” are read as llama-bench's tests, so "
                                          "decode does not follow that prompt."
                                        : "A number in a column's name is taken for the prompt's length, or beside a "
                                          "decode speed for the reply's.");
    table.setColumns(labelsOf(table.columns) + QStringList{"context", "prefill_tokens", "output_tokens"} + figures);
    // Lengths that were worked out here leave nothing to guess.
    roles.insert("context", roles.value("context", ColumnRole::Context));
}

void unpivotGrid(RawTable& table)
{
    QStringList names = table.columns;
    if (std::count_if(names.cbegin(), names.cend(), isTierHeading) < 2)
        return;
    if (isTierHeading(names.first()) && table.rows.front().cells.size() > names.size())
        names.prepend({});
    if (names.first().isEmpty())
        names.first() = looksLikeQuant(table.rows.front().cells.value(0)) ? "quant" : "model";
    QList<bool> isTier;
    for (const QString& name : std::as_const(names))
        isTier << isTierHeading(name);
    const auto labelsOf = [&](const QStringList& cells) {
        QStringList labels;
        for (int column = 0; column < names.size(); ++column) {
            if (!isTier[column])
                labels << cells.value(column);
        }
        return labels;
    };
    for (const RawRow& row : std::exchange(table.rows, {})) {
        const QStringList labels = labelsOf(row.cells);
        for (int column = 0;
             column < std::min(names.size(), row.cells.size()) && std::ssize(table.rows) <= limits::maxImportResults;
             ++column) {
            if (isTier[column])
                table.rows.push_back({row.line, labels + QStringList{names[column], row.cells[column]}});
        }
    }
    table.setColumns(labelsOf(names) + QStringList{"context", "value"});
}

bool fillMergedCells(RawTable& table, const TableLayout& layout)
{
    const QList<int> names =
        layout.columnsOf({ColumnRole::Machine, ColumnRole::Server, ColumnRole::Model, ColumnRole::Quant});
    bool filled = false;
    for (size_t index = 1; index < table.rows.size(); ++index) {
        QStringList& cells = table.rows[index].cells;
        for (int column = 0; column < cells.size() && cells.at(column).isEmpty(); ++column) {
            if (const QString above = table.rows[index - 1].cells.value(column);
                names.contains(column) && !above.isEmpty()) {
                cells[column] = above;
                filled = true;
            }
        }
    }
    return filled;
}

} // namespace twinbench
