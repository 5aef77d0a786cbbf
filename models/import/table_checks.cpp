#include "models/import/table_checks.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/import/figure_units.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

QString mappingRemedy(const QString& example)
{
    return text("Say which column holds what, in the window or with --column %1.", example);
}

QString quotedName(const RawTable& table, int column)
{
    return text("“%1”", oneLine(table.columns[column], 40));
}

QString notASpeedWords(const RawTable& table, int column)
{
    const Metric speed = guessColumn(table.keys[column])->role.metric;
    return text("%1 holds round numbers, and is taken for a length. If it is a speed, add --column %2=%3.",
                quotedName(table, column), table.keys[column], nameOf(speed));
}

bool hasSeveralStreams(const RawTable& table, int column)
{
    return std::any_of(table.rows.begin(), table.rows.end(), [&](const RawRow& row) {
        const int count = readCount(row.cells.value(column)).value_or(1);
        return count > 1 && count <= limits::maxConcurrency;
    });
}

/// The column that shows several streams in some row, or -1.
int columnOfStreams(const RawTable& table, const TableLayout& layout)
{
    const int streams =
        std::max({layout.columnOf(ColumnRole::Concurrency), table.indexOf("batch"), table.indexOf("batch_size")});
    return streams >= 0 && hasSeveralStreams(table, streams) ? streams : -1;
}

/// How to use a column that was not, as far as its unit tells. Empty if it has no speed's unit.
QString adviceOnColumn(const RawTable& table, const TableLayout& layout, int column)
{
    static const QRegularExpression ofPrompt("(^|_)(prefill|prompt|pp|input)(_|$)");
    const QString& key = table.keys[column];
    const auto holdsFigure = [&](const RawRow& row) {
        const auto number = readNumber(withoutAboutSign(row.cells.value(column)));
        return number && (number->unit.isEmpty() || isUnitOfSpeed(number->unit));
    };
    const auto row = std::find_if(table.rows.begin(), table.rows.end(), holdsFigure);
    if (row == table.rows.end())
        return {};
    QString unit = readNumber(withoutAboutSign(row->cells[column])).value_or(TypedNumber()).unit;
    unit = unit.isEmpty() ? unitInName(table.columns[column]) : unit;
    const auto advice = [&](const char* meaning, const char* role) {
        return text("If %1 is %2, add --column %3=%4.", quotedName(table, column), meaning, key, role);
    };
    if (!isUnitOfSpeed(unit))
        return {};
    if (millisecondsIn(unit))
        return key.contains(ofPrompt) && !layout.has(Metric::Ttft) && !layout.has(ColumnRole::TtftS)
                   ? advice("the time to the first token", "ttft_s")
                   : QString();
    if (key.contains(ofPrompt))
        return layout.has(Metric::Prefill) ? QString() : advice("prefill speed", "prefill_tps");
    if (layout.has(Metric::Decode))
        return {};
    return columnOfStreams(table, layout) < 0 ? advice("decode speed", "decode_tps")
                                              : advice("the decode speed of all streams together", "aggregate_tps") +
                                                    text(" If it is one stream's, add --column %1=decode_tps.", key);
}

QStringList adviceOnUnusedColumns(const RawTable& table, const TableLayout& layout)
{
    constexpr qsizetype mostAdvice = 4;
    QStringList advice;
    for (const int column : layout.columnsOf({ColumnRole::Ignored})) {
        if (const QString words = layout.isChosen(column) ? QString() : adviceOnColumn(table, layout, column);
            !words.isEmpty() && advice.size() < mostAdvice)
            advice << words;
    }
    return advice;
}

Error lacksSpeed(const RawTable& table, const TableLayout& layout)
{
    if (table.has("value")) {
        return {"Nothing says whether its figures are decode speed, prefill speed or TTFT.",
                "Choose what “value” holds, in the window or with --column value=decode_tps."};
    }
    const int length = layout.doubts().notASpeed;
    QStringList advice = adviceOnUnusedColumns(table, layout);
    if (advice.isEmpty())
        advice << mappingRemedy("NAME=decode_tps") << "Each of its cells must hold one figure.";
    return {
        text("It lacks a column of TTFT, prefill or decode speed; it has %1.", oneLine(table.columns.join(", "), 300)),
        advice.join(' ') + (length >= 0 ? ' ' + notASpeedWords(table, length) : QString())};
}

Error unexplainedLength(const RawTable& table, const TableLayout& layout)
{
    const int other = layout.doubts().unexplained;
    const int prompt = layout.columnOf(ColumnRole::Context);
    return {
        text("%1 and %2 give different lengths, and nothing says which is the context.", quotedName(table, other),
             quotedName(table, prompt)),
        text("Choose in the window, or add --column %1=context if it is the whole prompt; --column %1=setting if it "
             "is the server's window; --column %1=cached_tokens --column %2=prefill_tokens if it was cached before "
             "the prompt.",
             table.keys[other], table.keys[prompt])};
}

Result<> checkTtftUnit(const RawTable& table, const TableLayout& layout)
{
    const int ttft = layout.columnOf(ColumnRole::TtftS);
    if (layout.has(Metric::Ttft) || !layout.isDoubtful(ColumnRole::TtftS) ||
        millisecondsIn(table.keys[ttft].section('_', -1)))
        return {};
    for (const RawRow& row : table.rows) {
        if (const auto number = readNumber(row.cells.value(ttft)); number && number->unit.isEmpty()) {
            return Error{text("Line %1: nothing says whether the TTFT of “%2” is in seconds or milliseconds.", row.line,
                              oneLine(row.cells[ttft], 40)),
                         mappingRemedy(text("%1=ttft_ms or --column %1=ttft_s", table.keys[ttft]))};
        }
    }
    return {};
}

/// A server cuts a prompt that is longer than its window, and the label then overstates it.
void tellOfShortPrompts(const RawTable& table, const TableLayout& layout, ImportDraft& draft)
{
    const int intended = layout.doubts().intended;
    const int actual = layout.columnOf(ColumnRole::Context);
    if (intended < 0 || actual < 0)
        return;
    QStringList cases;
    for (size_t index = 0; index < table.rows.size() && cases.size() < 6; ++index) {
        const QStringList& cells = table.rows[index].cells;
        const auto meant = tokensIn(cells.value(intended), tokensPerUnit(table.keys[intended]));
        const auto tokens = tokensIn(cells.value(actual), tokensPerUnit(table.keys[actual]));
        if (meant && tokens && lengthsDisagree(*meant, *tokens))
            cases << text("%1 had %2%3", cells[intended], *tokens < *meant ? "only " : "", counted(*tokens, "token"));
        cases.removeDuplicates();
    }
    draft.guess("intended length", text("The context is taken from %1, not %2: %3.", quotedName(table, actual),
                                        quotedName(table, intended), cases.join(", ")));
}

void tellOfLengths(const RawTable& table, const TableLayout& layout, ImportDraft& draft)
{
    if (const int column = layout.doubts().notASpeed; column >= 0)
        draft.guess("not a speed", notASpeedWords(table, column));
    if (const int column = layout.doubts().unnamed; column >= 0)
        draft.guess("unnamed", text("%1 is taken for the prompt's length in tokens.", quotedName(table, column)));
    const int context = layout.columnOf(ColumnRole::Context);
    if (context >= 0 && tokensPerUnit(table.keys[context]) == 1024)
        draft.guess("K", text("The K of %1 is taken for 1,024 tokens.", quotedName(table, context)));
    const auto isTiny = [&](const RawRow& row) { return readCount(row.cells.value(context)).value_or(1000) <= 256; };
    const auto isTooTiny = [&](const RawRow& row) {
        const int tokens = readCount(row.cells.value(context)).value_or(0);
        return tokens > 0 && tokens < 8;
    };
    if (context >= 0 && tokensPerUnit(table.keys[context]) == 1 &&
        std::all_of(table.rows.begin(), table.rows.end(), isTiny) &&
        std::any_of(table.rows.begin(), table.rows.end(), isTooTiny))
        draft.guess("tiny", text("%1 is taken to count single tokens. If it counts thousands, add “(K)” to its name.",
                                 quotedName(table, context)));
}

void tellOfSpeeds(const RawTable& table, const TableLayout& layout, ImportDraft& draft)
{
    static const QStringList unitless{"prefill", "decode", "generation"};
    for (const int column : layout.speedColumns()) {
        const auto first = table.rows.empty() ? std::nullopt : readNumber(table.rows.front().cells.value(column));
        if (!layout.isChosen(column) && unitless.contains(table.keys[column]) && first && first->unit.isEmpty())
            draft.guess("no unit", text("%1 has no unit, and is taken to be in tok/s.", quotedName(table, column)));
    }
    const int decode = layout.columnOf(Metric::Decode);
    if (decode < 0)
        return;
    const QString key = table.keys[decode];
    if (isBareRate(key) && !layout.isChosen(decode))
        draft.guess("bare rate", text("%1 is taken for decode speed. If it is prefill, add --column %2=prefill_tps.",
                                      quotedName(table, decode), key));
    if (const int streams = columnOfStreams(table, layout); streams >= 0 && !layout.has(Metric::Aggregate))
        draft.guess("streams", text("%1 is taken for one stream's speed, whatever %2 says. If it is that of all "
                                    "streams together, add --column %3=aggregate_tps.",
                                    quotedName(table, decode), quotedName(table, streams), key));
}

void tellOfUnusedColumns(const RawTable& table, const TableLayout& layout, ImportDraft& draft)
{
    QStringList unused;
    for (const int column : layout.columnsOf({ColumnRole::Ignored})) {
        if (table.columns[column].isEmpty() || column == layout.doubts().intended)
            continue;
        unused << table.columns[column];
    }
    if (const QStringList advice = adviceOnUnusedColumns(table, layout); !advice.isEmpty())
        draft.guess("unused rate", "A column that may hold a speed is not used. " + advice.join(' '));
    if (!unused.isEmpty())
        draft.note(text("Columns not used: %1.", oneLine(unused.join(", "), 400)));
    if (const int column = layout.tellingText(); column >= 0)
        draft.guess("free text",
                    text("Rows of one cell differ in %1, which is free text and so no label. To name setups "
                         "by it, add --column %2=setting.",
                         quotedName(table, column), table.keys[column]));
}

} // namespace

Result<> checkLayout(const RawTable& table, const TableLayout& layout, ImportDraft& draft)
{
    if (layout.speedColumns().isEmpty())
        return layout.hasQuality() ? Result<>() : lacksSpeed(table, layout);
    if (layout.doubts().unexplained >= 0)
        return unexplainedLength(table, layout);
    if (!layout.hasLength() && !draft.useGivenContext()) {
        return Error{
            text("It lacks a column with the prompt's length; it has %1.", oneLine(table.columns.join(", "), 300)),
            text("%1 If a column does hold it, say so in the window or with --column NAME=context.", contextRemedy)};
    }
    return checkTtftUnit(table, layout);
}

Result<> checkPromptLengths(const RawTable& table, const TableLayout& layout, std::vector<ImportedResult>& results)
{
    constexpr double fastestPrefillTps = 100'000;
    const QString key = table.keys.value(layout.columnOf(ColumnRole::Context));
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

void tellGuesses(const RawTable& table, const TableLayout& layout, const TableMeaning& meaning, ImportDraft& draft)
{
    if (layout.isOwn() || meaning.isWrittenByReader)
        return;
    tellOfShortPrompts(table, layout, draft);
    if (!meaning.tool.isEmpty())
        return;
    tellOfLengths(table, layout, draft);
    tellOfSpeeds(table, layout, draft);
    tellOfUnusedColumns(table, layout, draft);
}

} // namespace twinbench
