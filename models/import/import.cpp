#include "models/import/import.h"

#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/import/assemble.h"
#include "models/import/plain_table.h"
#include "models/import/table_checks.h"
#include "models/import/table_reshaping.h"
#include "models/import/tool_readers.h"
#include "models/input/json_table.h"
#include "models/input/prose_tables.h"
#include "models/input/table_headings.h"
#include "models/input/text_tables.h"
#include "models/input/typed_numbers.h"
#include "models/logs/parse/log_parser.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

Error beyondImportLimit(const QString& limit)
{
    return {text("It has more than %1, the limit for an import.", limit), "Split it, and import each part."};
}

std::optional<Error> refusalOf(const QByteArray& bytes)
{
    if (bytes.size() > limits::maxImportBytes)
        return beyondImportLimit(text("%1 MiB", limits::maxImportBytes >> 20));
    if (std::max(bytes.count('\n'), bytes.count('\r')) > limits::maxImportLines)
        return beyondImportLimit(counted(limits::maxImportLines, "line"));
    if (bytes.left(100).contains("twinbench-session/"))
        return Error{"It is a Twinbench session already.", "Open it, or name it to export, compare or predict."};
    if (bytes.startsWith("PK\3\4") || bytes.startsWith("\xD0\xCF\x11\xE0"))
        return Error{"It is a workbook or an archive.", "Save the sheet as CSV, or copy its cells and paste them."};
    if (bytes.startsWith("{\\rtf"))
        return Error{"It is saved as rich text.", "In TextEdit, choose Format ▸ Make Plain Text and save again."};
    return std::nullopt;
}

/// With one kind of line end, ordinary digits and spaces, and neither a terminal's colours nor a post's marks of
/// quoting.
QString plainContent(QString content)
{
    static const QRegularExpression colour("\x1B\\[[0-9;]*[A-Za-z]");
    static const QRegularExpression quoting("^(> ){1,9}|^>$", QRegularExpression::MultilineOption);
    if (content.contains('\r'))
        content.replace("\r\n", "\n").replace('\r', '\n');
    if (content.contains('\x1B'))
        content.remove(colour);
    if (content.contains(u"> "))
        content.remove(quoting);
    for (QChar& letter : content) {
        if (letter >= u'．' && letter <= u'９')
            letter = QChar(letter.unicode() - u'０' + '0');
        else if (letter == QChar::Nbsp || letter == u'\u202F')
            letter = ' ';
    }
    return content;
}

bool isResultColumn(const QString& name)
{
    static const QStringList ofTools = [] {
        QStringList keys;
        for (const ToolReader& tool : toolReaders())
            keys << QString(tool.headerKeys).split(' ', Qt::SkipEmptyParts);
        return keys;
    }();
    const QString key = columnKey(name.left(100));
    return ofTools.contains(key) || guessColumn(key) || isTierHeading(name) ||
           (!key.isEmpty() && key.front().isLetter() && speedAtLength(name));
}

std::vector<RawTable> tablesWithoutMarkdown(const QString& content)
{
    std::vector<RawTable> tables = tablesInProse(content, isResultColumn);
    return tables.empty() ? delimitedTables(content, isResultColumn) : std::move(tables);
}

/// A program's other lines name results too, but as "name = value".
bool isTableOfResults(const RawTable& table)
{
    const auto isAssignment = [](const QString& name) { return name.contains('=') || name.contains(':'); };
    return !table.rows.empty() && std::count_if(table.columns.cbegin(), table.columns.cend(), isResultColumn) >= 2 &&
           std::none_of(table.columns.cbegin(), table.columns.cend(), isAssignment);
}

/// A post may have tables with tabs, commas or spaces between its Markdown tables.
void addTablesBetween(const QString& content, std::vector<RawTable>& tables)
{
    const auto markdownCount = std::ssize(tables);
    QString stretch;
    int linesBefore = 0;
    const auto endStretch = [&](int lastLine) {
        for (RawTable& table : stretch.count('\n') > 1 ? tablesWithoutMarkdown(stretch) : std::vector<RawTable>()) {
            for (RawRow& row : table.rows)
                row.line += linesBefore;
            if (isTableOfResults(table))
                tables.push_back(std::move(table));
        }
        stretch.clear();
        linesBefore = lastLine;
    };
    forEachLine(content, [&](QStringView line, int number) {
        if (line.contains('|'))
            endStretch(number);
        else
            stretch.append(line).append('\n');
    });
    endStretch(0);
    const auto firstLine = [](const RawTable& table) { return table.rows.empty() ? 0 : table.rows.front().line; };
    if (std::ssize(tables) > markdownCount)
        std::stable_sort(tables.begin(), tables.end(),
                         [&](const RawTable& one, const RawTable& other) { return firstLine(one) < firstLine(other); });
}

std::vector<RawTable> tablesIn(const QString& content)
{
    std::vector<RawTable> tables = markdownTables(content);
    auto json = jsonTable(content);
    // llama-bench can print the same results in two formats, and the JSON has the samples.
    if (json && (tables.empty() || json->has("avg_ts"))) {
        tables.clear();
        tables.push_back(std::move(*json));
        return tables;
    }
    if (tables.empty())
        return tablesWithoutMarkdown(content);
    addTablesBetween(content, tables);
    if (json && isTableOfResults(*json))
        tables.push_back(std::move(*json));
    return tables;
}

/// Reads a file's tables into a draft, each by its tool's reader or else by the names of its columns.
class TableImporter {
public:
    TableImporter(const ImportOptions& options, ImportDraft& draft, QList<ImportColumn>& columns)
        : m_options(options), m_draft(draft), m_columns(columns)
    {
    }

    /// Returns the first problem of a table that could not be read.
    std::optional<Error> read(ToolOutput output)
    {
        for (const ToolReader& tool : toolReaders()) {
            if (tool.readText)
                tool.readText(output, m_draft);
        }
        placeUnderHeadings(output.tables);
        for (size_t index = 0; index < output.tables.size(); ++index)
            readByNames(output.tables[index], output.meanings[index], true);
        const bool isToolOutput = !m_draft.tools.isEmpty();
        if (output.refusal && !isToolOutput)
            return output.refusal;
        std::vector<RawTable> tables = tablesIn(output.rest());
        placeUnderHeadings(tables);
        for (RawTable& table : tables) {
            // A tool's other lines, and a model's reply, can look like a table.
            if (!isToolOutput || namesSpeedColumn(table) || isOfKnownTool(table))
                readTable(table, isToolOutput || tables.size() > 1);
        }
        return m_problem;
    }

private:
    static bool namesSpeedColumn(const RawTable& table)
    {
        return std::any_of(table.keys.cbegin(), table.keys.cend(),
                           [](const QString& key) {
                               return key == "avg_ts" || guessColumn(key).value_or(ColumnGuess()).role.isRequestSpeed();
                           }) ||
               (table.syntax != RawTable::Syntax::Delimited &&
                std::count_if(table.columns.cbegin(), table.columns.cend(), isResultColumn) >= 2);
    }

    static bool isOfKnownTool(const RawTable& table)
    {
        return std::any_of(toolReaders().begin(), toolReaders().end(),
                           [&](const ToolReader& tool) { return tool.meaningOf && tool.meaningOf(table); });
    }

    void readTable(RawTable& table, bool isOneOfSeveral)
    {
        for (const int line : std::as_const(table.damagedLines))
            m_draft.leaveOut(line, "damaged or cut off");
        for (const ToolReader& tool : toolReaders()) {
            if (tool.readTable && tool.readTable(table, m_draft))
                return;
            if (const auto meaning = tool.meaningOf ? tool.meaningOf(table) : std::nullopt) {
                m_draft.sawTool(meaning->tool);
                return readByNames(table, *meaning, isOneOfSeveral);
            }
        }
        readByNames(table, {}, isOneOfSeveral);
    }

    void readByNames(RawTable& table, const TableMeaning& meaning, bool isOneOfSeveral)
    {
        static const QRegularExpression rateWord("tps|t(ok(en)?s?)?_s");
        if (table.rows.empty())
            return;
        const auto read = readPlainTable(table, meaning, m_options, m_draft, m_columns);
        if (read)
            return;
        const bool hasRates = namesSpeedColumn(table) || table.has("value") || table.keys.join(' ').contains(rateWord);
        // A post's first table may be about something else, and its problem of no help.
        if (!m_problem || (hasRates && !m_problemHasRates)) {
            m_problem = read.error();
            m_problemHasRates = hasRates;
        }
        const QString reason = hasRates ? text("their table cannot be read. %1", read.error().message().chopped(1))
                                        : "their table has no column that is known as a speed";
        for (size_t index = 0; isOneOfSeveral && index < table.rows.size(); ++index)
            m_draft.leaveOut(table.rows[index].line, reason);
    }

    const ImportOptions& m_options;
    ImportDraft& m_draft;
    QList<ImportColumn>& m_columns;
    std::optional<Error> m_problem;
    bool m_problemHasRates = false;
};

QStringList leftOutSentences(const QList<LeftOutRows>& leftOut)
{
    QStringList sentences;
    for (const LeftOutRows& rows : leftOut) {
        QStringList lines;
        for (const int line : rows.lines)
            lines << QString::number(line);
        const bool hasMore = rows.count > lines.size();
        lines.removeDuplicates();
        sentences << text("Left out %1 (%2 %3%4): %5.", counted(rows.count, "row"),
                          lines.size() == 1 && !hasMore ? "line" : "lines", lines.join(", "), hasMore ? ", …" : "",
                          rows.reason);
    }
    return sentences;
}

Error nothingToImport(const ImportDraft& draft)
{
    if (!draft.leftOut.isEmpty())
        return {"It has no result to import. " + leftOutSentences(draft.leftOut).join(' '),
                draft.wantedContext && !draft.givenContext ? contextRemedy
                                                           : "Check the file, or run the benchmark again."};
    if (!draft.tools.isEmpty())
        return {text("It is output of %1 whose table has no rows: the run ended before its first result.",
                     draft.tools.first()),
                "Run the benchmark again."};
    QStringList tools;
    for (const ToolReader& tool : toolReaders())
        tools << tool.name;
    const QString last = tools.takeLast();
    return {"It holds no table with rows of results.",
            text("Import the output of %1 or %2, or a CSV, TSV or JSON Lines table.", tools.join(", "), last)};
}

bool logsServersRequests(const QByteArray& bytes)
{
    const auto log = parseServerLog(bytes.left(1 << 20), {});
    return log && !log->requests.empty();
}

} // namespace

QString ImportOptions::name() const
{
    const QString given = oneLine(title.trimmed());
    return !given.isEmpty() ? given : source.isEmpty() ? "Pasted results" : source;
}

QStringList Import::report() const
{
    QStringList lines{
        text("Read %1 (%3) into %2 of the grid.", counted(resultCount, "result"), counted(rowCount, "row"), kind)};
    if (!warning.isEmpty())
        lines << warning;
    lines << leftOutSentences(leftOut);
    for (const QString& guess : guesses)
        lines << "Guess: " + guess;
    return lines + notes;
}

Result<int> parseImportContext(const QString& typed)
{
    const auto tokens = readCount(typed.trimmed());
    if (!tokens || *tokens > limits::maxTier)
        return Error{text("“%1” is not a prompt length.", oneLine(typed, 40)), "Write it like 4K or 4096."};
    return *tokens;
}

bool looksLikeResults(const QByteArray& head, const QString& suffix)
{
    if (QStringList{"csv", "tsv", "xlsx", "xls", "numbers"}.contains(suffix))
        return true;
    const Import sample = importResults(head, {});
    const auto has = [&](auto holds) { return std::any_of(sample.columns.cbegin(), sample.columns.cend(), holds); };
    const bool hasSpeed =
        has([](const ImportColumn& column) { return column.role.isRequestSpeed() || column.role.isQualityResult(); });
    // Rows of a plan also have a column for each tier, but name their server and hold ticks.
    const bool isGridOfFigures =
        has([](const ImportColumn& column) {
            return column.role == ColumnRole::Model || column.role == ColumnRole::Quant;
        }) &&
        has([](const ImportColumn& column) {
            return column.name == "value" && readNumber(column.example).value_or(TypedNumber()).value > 1;
        }) &&
        !has([](const ImportColumn& column) { return column.role == ColumnRole::Server || column.name == "id"; });
    return !sample.kind.isEmpty() || hasSpeed || isGridOfFigures;
}

Import importResults(const QByteArray& bytes, const ImportOptions& options)
{
    Import result{.problem = refusalOf(bytes)};
    if (result.problem)
        return result;
    DecodedText decoded = decodeText(bytes);
    ImportDraft draft;
    draft.givenContext = options.context;
    const std::optional<Error> unread =
        TableImporter(options, draft, result.columns).read(ToolOutput(plainContent(std::move(decoded.text))));
    if (options.context && !draft.wantedContext)
        draft.note("The file has its own prompt lengths, so the one that was given is not used.");
    else if (draft.wantedContext && !options.context && !unread)
        draft.note(contextRemedy);
    result.kind = draft.tools.join(" and ");
    for (const QString& key : options.roles.keys()) {
        if (std::none_of(result.columns.cbegin(), result.columns.cend(),
                         [&](const ImportColumn& column) { return columnKey(column.name) == key; }))
            result.problem = Error{text("It has no column “%1” to map.", oneLine(key, 40)),
                                   "Only the columns of a plain table can be mapped, by their header."};
    }
    if (result.problem)
        return result;
    if (draft.results.empty() && draft.tools.isEmpty() && logsServersRequests(bytes))
        result.problem = Error{"It is a server's log, and no table of results.",
                               "Read it with “twinbench logs FILE”, or open it in the window."};
    else if (draft.results.empty())
        result.problem = unread ? *unread : nothingToImport(draft);
    else if (std::ssize(draft.results) > limits::maxImportResults)
        result.problem = beyondImportLimit(counted(limits::maxImportResults, "result"));
    else
        assembleSession(std::move(draft), options, result);
    result.warning = decoded.warning;
    if (result.problem && !result.warning.isEmpty())
        result.problem->remedy += ' ' + result.warning;
    return result;
}

} // namespace twinbench
