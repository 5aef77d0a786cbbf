#include "models/common/text.h"
#include "models/import/draft/tool_reader.h"
#include "models/input/text_tables.h"

#include <QRegularExpression>
#include <QSet>

namespace twinbench::tools {
namespace {

constexpr const char* omlxName = "oMLX";
constexpr auto omlxCase = QRegularExpression::CaseInsensitiveOption;

/// A forum shrinks runs of spaces to one. A cell then ends at any space but those in its name, or before its unit.
QStringList omlxCells(const QString& line)
{
    static const QRegularExpression gap(R"( +(?!TPS|Mem\b|\(|tok/s|t/s|[GM]B\b))", omlxCase);
    if (line.contains('|') || line.contains('\t'))
        return cellsOfLine(line, line.contains('|') ? '|' : '\t');
    return line.split(gap);
}

/// Follows the text that its benchmark page copies, also where someone has made Markdown of it. A run is a table of
/// single requests, and then tables of batches.
class OmlxReader {
public:
    OmlxReader(ToolOutput& output, ImportDraft& draft) : m_output(output), m_draft(draft) {}

    void read(const QString& line, int number)
    {
        static const QRegularExpression row(
            R"(^[|*` ]*(?:pp ?(\d{1,7}) ?/ ?tg ?(\d{1,7})|([1-9]\d{0,3})[x×])[*`]*[ \t|]+[^\s·])", omlxCase);
        static const QRegularExpression ofBatches(R"(^\W*Batch|TPS/req)", omlxCase);
        const auto test = row.match(line);
        // Its page translates the other names.
        if (line.contains("tg TPS", Qt::CaseInsensitive)) {
            m_header.setColumns(omlxCells(line));
            m_headerLine = number;
            m_isBatch = line.contains(ofBatches);
            m_startsRun = m_startsRun || !m_isBatch;
        } else if (test.hasMatch() && m_headerLine > 0 && m_isBatch == (test.capturedLength(3) > 0)) {
            readRow({number, omlxCells(line)}, test);
            m_output.take(m_headerLine, number);
            m_headerLine = number;
            m_lastWords.clear();
        } else if (test.hasMatch() && !line.contains('|') && line.count("tok/s") > 1) {
            m_draft.leaveOut(number, "no header of oMLX stands above it");
        } else if (!line.isEmpty() && !line.contains("--") && !line.contains("-|")) {
            m_headerLine = 0;
            readWords(line);
        }
    }

private:
    void readWords(const QString& line)
    {
        static const QRegularExpression lengths(R"(pp ?(\d{1,7}) ?/ ?tg ?(\d{1,7}))", omlxCase);
        static const QRegularExpression setting("^(Engine|Context): (.{1,60})$");
        if (line.contains("Continuous Batching", Qt::CaseInsensitive)) {
            m_batch = {{"prompts", line.contains("Same Prompt", Qt::CaseInsensitive) ? "same" : ""}};
        } else if (const auto match = setting.match(line); match.hasMatch()) {
            m_settings[match.captured(1) == "Engine" ? "engine" : "prompt_text"] = match.captured(2);
        } else if (!line.contains("Single Request", Qt::CaseInsensitive)) {
            m_before += line + '\n';
            readTitle(line);
            m_startsRun = m_startsRun || line.contains("Benchmark Model:");
        }
        if (const auto match = lengths.match(line); match.hasMatch())
            m_batch.insert({{"context", match.captured(1)}, {"output_tokens", match.captured(2)}});
    }

    /// The author's line above the banner heads the run, though the banner stands between them.
    void readTitle(const QString& line)
    {
        static const QRegularExpression banner(R"(oMLX - LLM inference|github\.com/jundot/omlx|Benchmark Model:)");
        static const QRegularExpression words(R"(^(?!```|</?(pre|code|details)>$).*\pL)");
        if (line.contains(banner) && !m_lastWords.isEmpty())
            m_title = std::exchange(m_lastWords, {});
        else if (!line.contains(banner) && line.contains(words))
            m_lastWords = line;
    }

    void startRun()
    {
        m_output.startTable({.tool = omlxName,
                             .timedAt = TimedAt::InProcess,
                             .decodeRule = DecodeRule::WithFirst,
                             .caveat = "oMLX counts memory in GiB, though it prints GB.",
                             .settings = std::exchange(m_settings, {}),
                             .poolsRepeats = false,
                             .sumsStreams = true},
                            std::exchange(m_before, {}) + std::exchange(m_title, {}));
        m_singleContexts.clear();
        m_startsRun = false;
    }

    void readRow(const RawRow& row, const QRegularExpressionMatch& test)
    {
        if (m_startsRun)
            startRun();
        if (row.cells.size() != m_header.columns.size())
            return m_draft.leaveOut(
                row.line, text("%1 under a header of %2", counted(row.cells.size(), "field"), m_header.columns.size()));
        TextMap cells =
            m_isBatch ? m_batch : TextMap{{"context", test.captured(1)}, {"output_tokens", test.captured(2)}};
        // The batch of one is a copy of the single request.
        if (test.captured(3) == "1" && m_singleContexts.contains(cells.value("context")))
            return;
        if (!m_isBatch || test.captured(3) == "1")
            m_singleContexts << cells.value("context");
        cells.insert({{"concurrency", test.captured(3)},
                      {"ttft_ms", m_header.cell(row, m_header.has("ttft_ms") ? "ttft_ms" : "avg_ttft_ms")},
                      {"ttft_s", m_header.cell(row, "ttft_s")},
                      {"prefill_tps", m_header.cell(row, "pp_tps")},
                      {"decode_tps", m_header.cell(row, "tg_tps")},
                      {"peak_memory_gb", m_header.cell(row, "peak_mem")}});
        // People add a column for what they compare.
        for (int column = 1; column < m_header.keys.size(); ++column) {
            const ColumnRole role = guessColumn(m_header.keys[column]).value_or(ColumnGuess()).role;
            if (role.kind >= ColumnRole::Setting && role.kind <= ColumnRole::Setup)
                cells[role == ColumnRole::Setting ? m_header.keys[column] : role.name()] = row.cells[column];
        }
        m_output.addRow(row.line, cells);
    }

    ToolOutput& m_output;
    ImportDraft& m_draft;
    RawTable m_header;
    /// The header's line or the last row's; 0 outside a table.
    int m_headerLine = 0;
    bool m_isBatch = false;
    bool m_startsRun = true;
    QString m_before;
    QString m_lastWords;
    QString m_title;
    TextMap m_settings;
    /// What the lines above a table of batches say of it.
    TextMap m_batch;
    QSet<QString> m_singleContexts;
};

void readOmlx(ToolOutput& output, ImportDraft& draft)
{
    if (!output.content().contains(u"tg TPS", Qt::CaseInsensitive))
        return;
    OmlxReader reader(output, draft);
    forEachLine(output.content(),
                [&](QStringView line, int number) { reader.read(line.left(2000).trimmed().toString(), number); });
}

} // namespace

ToolReader omlx()
{
    return {.name = omlxName, .readText = readOmlx};
}

} // namespace twinbench::tools
