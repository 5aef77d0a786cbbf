#include "models/import/plain_table.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/import/plain_rows.h"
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
    if (layout.speedColumns().isEmpty()) {
        return Error{text("It lacks a column of TTFT, prefill or decode speed; it has %1.", names),
                     mappingRemedy(table.has("value") ? "value=decode_tps" : "NAME=decode_tps")};
    }
    if (!layout.has(ColumnRole::Context))
        return Error{text("It lacks a column with the prompt's length; it has %1.", names),
                     mappingRemedy("NAME=context")};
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

} // namespace

Result<> readPlainTable(RawTable& table, const ImportOptions& options, ImportDraft& draft, QList<ImportColumn>& columns)
{
    unpivotGrid(table);
    const TableLayout layout(table, options.roles);
    QStringList unused;
    for (int column = 0; column < table.columns.size(); ++column) {
        const QString& name = table.columns[column];
        const bool listed = std::any_of(columns.cbegin(), columns.cend(),
                                        [&](const ImportColumn& known) { return known.name == name; });
        if (!listed && !table.keys[column].isEmpty() && columns.size() < 200)
            columns << ImportColumn{name, layout.roleOf(column),
                                    table.rows.empty() ? QString() : table.rows.front().cells.value(column)};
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
