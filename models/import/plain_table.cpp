#include "models/import/plain_table.h"

#include "models/common/text.h"
#include "models/import/figure_units.h"
#include "models/import/name_columns.h"
#include "models/import/plain_rows.h"
#include "models/import/series_columns.h"
#include "models/import/table_checks.h"
#include "models/import/table_reshaping.h"
#include "models/input/typed_numbers.h"

#include <algorithm>

namespace twinbench {
namespace {

void listColumn(const RawTable& table, int column, ColumnRole role, QList<ImportColumn>& columns)
{
    const QString& name = table.columns[column];
    const bool listed =
        std::any_of(columns.cbegin(), columns.cend(), [&](const ImportColumn& known) { return known.name == name; });
    if (!listed && !table.keys[column].isEmpty() && columns.size() < 200)
        columns << ImportColumn{name, role, table.rows.empty() ? QString() : table.rows.front().cells.value(column)};
}

/// Gives the table a line for each result. Returns the roles chosen by hand, with those of the columns that it made.
QMap<QString, ColumnRole> reshape(RawTable& table, QMap<QString, ColumnRole> roles, ImportDraft& draft)
{
    const TableCaption caption = captionOf(table);
    const bool hadValues = table.has("value");
    findNameColumns(table, roles, draft);
    completeMachineNames(table, roles);
    unpivotGrid(table);
    if (hadValues || !table.has("value")) {
        stackFigureRows(table, roles);
        stackSeriesColumns(table, caption, roles);
        spreadTestRows(table, roles);
        stackLengthColumns(table, roles, draft);
    } else if (!roles.contains("value")) {
        if (const auto role = roleOfBareFigures(table, {table.indexOf("value")}, caption)) {
            roles["value"] = *role;
            draft.gridMetric = role->kind == ColumnRole::Figure ? std::optional(role->metric) : std::nullopt;
        } else if (draft.gridMetric && !caption.namesTtft) {
            roles["value"] = *draft.gridMetric;
            draft.guess("grid",
                        text("The grid at line %1 does not say what it holds, and is read like the one before it: %2.",
                             table.rows.front().line - 1, roles["value"].title()));
        }
    }
    for (const QString& key : std::as_const(table.keys)) {
        if (caption.figures == ColumnRole(Metric::Prefill) && isBareRate(key) && !roles.contains(key)) {
            roles[key] = Metric::Prefill;
            draft.guess("rate by caption",
                        text("“%1” is taken for prefill speed, as the line above the table says. If it "
                             "is decode, add --column %1=decode_tps.",
                             key));
        }
    }
    return roles;
}

/// The analyst's choice of a column outranks the tool's.
QMap<QString, ColumnRole> chosenRoles(const TableMeaning& meaning, const ImportOptions& options)
{
    QMap<QString, ColumnRole> roles = meaning.roles;
    if (meaning.isWrittenByReader)
        return roles;
    for (auto chosen = options.roles.begin(); chosen != options.roles.end(); ++chosen) {
        // Whoever calls a tool's cached depth the context means just that.
        if (*chosen == ColumnRole::Context && meaning.roles.value(chosen.key()) == ColumnRole::CachedTokens)
            continue;
        for (const QString& key : chosen->kind > ColumnRole::Setting ? meaning.roles.keys(*chosen) : QStringList())
            roles[key] = options.roles.value(key);
        roles[chosen.key()] = *chosen;
    }
    return roles;
}

/// A column that was stacked with others stays in the list, so that the choice can be taken back.
void listColumns(const RawTable& original, const RawTable& table, const TableLayout& layout,
                 const ImportOptions& options, QList<ImportColumn>& columns)
{
    for (int column = 0; column < original.keys.size(); ++column) {
        if (const QString& key = original.keys[column]; options.roles.contains(key) && !table.keys.contains(key))
            listColumn(original, column, options.roles[key], columns);
    }
    for (int column = 0; column < table.columns.size(); ++column)
        listColumn(table, column, layout.roleOf(column), columns);
}

} // namespace

Result<> readPlainTable(RawTable& table, const TableMeaning& meaning, const ImportOptions& options, ImportDraft& draft,
                        QList<ImportColumn>& columns)
{
    QMap<QString, ColumnRole> roles = chosenRoles(meaning, options);
    if (table.syntax != RawTable::Syntax::Json) {
        mergeUnitsRow(table, roles);
        dropRaggedRows(table, draft);
        splitPairedColumns(table, roles);
    }
    if (table.rows.empty())
        return {};
    const RawTable original{.columns = table.columns, .keys = table.keys, .rows = {table.rows.front()}};
    Result<> unitsFit = meaning.isWrittenByReader ? Result<>() : applyStatedUnits(table, options.roles);
    if (meaning.tool.isEmpty())
        roles = reshape(table, roles, draft);
    // Reshaping makes columns, which can be given a role too.
    if (unitsFit && table.keys != original.keys)
        unitsFit = applyStatedUnits(table, options.roles);
    const TableLayout layout(table, roles);
    if (!meaning.isWrittenByReader) {
        listColumns(original, table, layout, options, columns);
        if (!unitsFit)
            return unitsFit;
        if (auto checked = checkLayout(table, layout, draft); !checked)
            return checked;
    }
    const auto mark = options.decimalMark.isNull() || meaning.isWrittenByReader
                          ? decimalMarkOf(table, layout.speedColumns() + layout.otherFigureColumns())
                          : options.decimalMark;
    if (!mark)
        return mark.error();
    if (!layout.isOwn() && table.syntax != RawTable::Syntax::Json && fillMergedCells(table, layout))
        draft.guess("merged", "Blank names at the start of a row were taken from the row above, as for merged cells.");
    std::vector<ImportedResult> results = readPlainRows(table, layout, meaning, *mark, draft);
    if (auto checked = checkPromptLengths(table, layout, results); !checked)
        return checked;
    tellGuesses(table, layout, meaning, draft);
    if (draft.results.empty())
        draft.results = std::move(results);
    else
        std::move(results.begin(), results.end(), std::back_inserter(draft.results));
    return {};
}

} // namespace twinbench
