#include "models/import/plain_table.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/import/plain_rows.h"
#include "models/import/series_columns.h"
#include "models/import/table_reshaping.h"
#include "models/input/typed_numbers.h"

#include <algorithm>

namespace twinbench {
namespace {

QString mappingRemedy(const QString& example)
{
    return text("Say which column holds what, in the window or with --column %1.", example);
}

Result<> checkLayout(const RawTable& table, const TableLayout& layout)
{
    const QString names = oneLine(table.columns.join(", "), 300);
    if (layout.speedColumns().isEmpty() && table.has("value")) {
        return Error{"Nothing says whether its figures are decode speed, prefill speed or TTFT.",
                     "Choose what “value” holds, in the window or with --column value=decode_tps."};
    }
    if (layout.speedColumns().isEmpty()) {
        return Error{text("It lacks a column of TTFT, prefill or decode speed; it has %1.", names),
                     mappingRemedy("NAME=decode_tps")};
    }
    if (!layout.has(ColumnRole::Context)) {
        return Error{text("It lacks a column with the prompt's length; it has %1.", names),
                     "Give one length for all its figures, under Context or with --context 4K, or 0 if none is known. "
                     "If a column does hold "
                     "it, say so in the window or with --column NAME=context."};
    }
    const int ttft = layout.columnOf(ColumnRole::TtftS);
    if (layout.has(Metric::Ttft) || !layout.isDoubtful(ColumnRole::TtftS) ||
        millisecondsIn(table.keys[ttft].section('_', -1)))
        return {};
    for (const RawRow& row : table.rows) {
        if (const auto number = readNumber(row.cells.value(ttft)); number && number->unit.isEmpty()) {
            return Error{text("Line %1: nothing says whether the TTFT of “%2” is in seconds or milliseconds.", row.line,
                              oneLine(row.cells[ttft], 40)),
                         mappingRemedy(text("%1=ttft_ms or %1=ttft_s", table.keys[ttft]))};
        }
    }
    return {};
}

/// Some tables give the server's context limit as "context length", and time much shorter prompts.
Result<> checkPromptLengths(const RawTable& table, const TableLayout& layout, std::vector<ImportedResult>& results)
{
    constexpr double fastestPrefillTps = 100'000;
    const QString key = table.keys[layout.columnOf(ColumnRole::Context)];
    const auto guess = guessColumn(key);
    if (!guess || !guess->doubtful)
        return {};
    std::vector<double> rates;
    for (const ImportedResult& result : results) {
        if (result.summary.ttftMs.value && modeInfo(result.summary.cell.mode).isBaseline())
            rates.push_back(result.summary.cell.context * 1000.0 / *result.summary.ttftMs.value);
    }
    const double rate = median(rates).value_or(0);
    if (rate > fastestPrefillTps && layout.isDoubtful(ColumnRole::Context)) {
        return Error{
            text("It lacks the prompts' length: %1 looks like the server's context window, since its TTFTs would mean "
                 "a prefill of %2 tok/s.",
                 key, rate),
            text("To file the figures under that length anyway, choose “context” for that column in the "
                 "window, or add --column %1=context.",
                 key)};
    }
    for (ImportedResult& result : results) {
        if (rate > fastestPrefillTps)
            result.summary.caveat =
                "The context is the server's context window; the prompt was shorter, and its length is not known.";
    }
    return {};
}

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
    unpivotGrid(table);
    if (hadValues || !table.has("value")) {
        stackFigureRows(table, roles);
        stackSeriesColumns(table, caption, roles);
    } else if (!roles.contains("value")) {
        if (const auto role = roleOfBareFigures(table, {table.indexOf("value")}, caption)) {
            roles["value"] = *role;
            draft.gridMetric = role->kind == ColumnRole::Figure ? std::optional(role->metric) : std::nullopt;
        } else if (draft.gridMetric && !caption.namesTtft) {
            roles["value"] = *draft.gridMetric;
            draft.note(text("The grid at line %1 does not say what it holds, and is read like the one before it: %2.",
                            table.rows.front().line - 1, roles["value"].title()));
        }
    }
    return roles;
}

void addContextColumn(RawTable& table, int context)
{
    const qsizetype width = table.columns.size();
    for (RawRow& row : table.rows) {
        row.cells.resize(std::max(width, row.cells.size()));
        row.cells.insert(width, QString::number(context));
    }
    table.setColumns(table.columns + QStringList{"given context"});
}

} // namespace

Result<> readPlainTable(RawTable& table, const ImportOptions& options, ImportDraft& draft, QList<ImportColumn>& columns)
{
    // A column that is stacked with others stays in the list, so that the choice can be taken back.
    const RawTable original{.columns = table.columns, .keys = table.keys, .rows = {table.rows.front()}};
    QMap<QString, ColumnRole> roles = reshape(table, options.roles, draft);
    for (int column = 0; column < original.keys.size(); ++column) {
        if (const QString& key = original.keys[column]; options.roles.contains(key) && !table.keys.contains(key))
            listColumn(original, column, options.roles[key], columns);
    }
    const qsizetype ownColumns = table.columns.size();
    TableLayout layout(table, roles);
    if (options.context && !layout.has(ColumnRole::Context)) {
        addContextColumn(table, *options.context);
        roles[table.keys.last()] = ColumnRole::Context;
        layout = TableLayout(table, roles);
    } else if (options.context) {
        draft.note("The table has its own prompt lengths, so the one that was given is not used.");
    }
    QStringList unused;
    for (int column = 0; column < ownColumns; ++column) {
        const QString& name = table.columns[column];
        listColumn(table, column, layout.roleOf(column), columns);
        if (layout.roleOf(column) == ColumnRole::Ignored && !name.isEmpty())
            unused << name;
    }
    if (auto checked = checkLayout(table, layout); !checked)
        return checked;
    const auto mark = options.decimalMark.isNull()
                          ? decimalMarkOf(table, layout.speedColumns() + layout.otherFigureColumns())
                          : options.decimalMark;
    if (!mark)
        return mark.error();
    if (!layout.isOwn() && table.syntax != RawTable::Syntax::Json && fillMergedCells(table, layout))
        draft.note("Blank names at the start of a row were taken from the row above, as for merged cells.");
    std::vector<ImportedResult> results = readPlainRows(table, layout, *mark, draft);
    if (auto checked = checkPromptLengths(table, layout, results); !checked)
        return checked;
    if (!unused.isEmpty() && !layout.isOwn())
        draft.note(text("Columns not used: %1.", oneLine(unused.join(", "), 400)));
    if (draft.results.empty())
        draft.results = std::move(results);
    else
        std::move(results.begin(), results.end(), std::back_inserter(draft.results));
    return {};
}

} // namespace twinbench
