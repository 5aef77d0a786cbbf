#include "models/import/draft/tool_reader.h"
#include "models/input/text_tables.h"

#include <QRegularExpression>

namespace twinbench::tools {
namespace {

constexpr const char* contextBenchmarks = "llm_context_benchmarks";

/// Its CSV, which names neither the model nor the engine.
std::optional<TableMeaning> contextBenchmarksMeaning(const RawTable& table)
{
    if (!table.has("context_size") || !table.has("prompt_tokens") || !table.has("generation_tps") ||
        !table.has("total_time"))
        return std::nullopt;
    return TableMeaning{.tool = contextBenchmarks, .roles = {{"time_to_first_token", ColumnRole::TtftS}}};
}

/// Follows its table.txt and the post that it writes. Each begins with the model, the engine and the hardware.
class ContextReportReader {
public:
    explicit ContextReportReader(ToolOutput& output) : m_output(output) {}

    void read(const QString& line, int number)
    {
        static const QRegularExpression title(R"(^([^\s#*|]+) (.{1,60}) Benchmark Results$)");
        if (const auto match = title.match(line); match.hasMatch()) {
            m_names = {{"model", match.captured(1)}, {"server", match.captured(2)}};
            m_hasTable = false;
        } else if (m_names.isEmpty()) {
            return;
        } else if (line.startsWith("Hardware: ")) {
            m_names["machine"] = line.sliced(10);
        } else if (line.contains('|')) {
            readTableLine(line, number);
        } else {
            m_header = {};
            readPostLine(line, number);
        }
    }

private:
    void readTableLine(const QString& line, int number)
    {
        const RawRow row{number, cellsOfLine(line, '|')};
        if (m_header.columns.isEmpty())
            m_header.setColumns(row.cells);
        if (!m_header.has("gen_tps") || (m_header.keys[0] != "context" && m_header.keys[0] != "batch"))
            return;
        m_output.take(number, number);
        if (row.cells == m_header.columns || line.contains("--"))
            return;
        // A row that was cut short has no figures, and so is counted as left out.
        const auto cell = [&](const char* key) {
            return row.cells.size() == m_header.columns.size() ? m_header.cell(row, key) : QString();
        };
        const bool isCached = m_header.has("cached_tok");
        addRow(number, {{"context", cell(isCached ? "total_tok" : "context")},
                        {"cached_tokens", cell("cached_tok")},
                        {"concurrency", cell("batch")},
                        {"output_tokens", cell("gen_tokens")},
                        {"prefill_tps", cell(isCached ? "inc_prefill_tps" : "prompt_tps")},
                        {"decode_tps", cell("gen_tps")},
                        {"ttft_ms", cell("ttft")},
                        {"peak_memory_gb", cell("memory")},
                        {"pass", isCached ? "cached" : ""}});
    }

    void readPostLine(const QString& line, int number)
    {
        static const QRegularExpression figures(
            R"(^([\d.]+k) (?:pp (?:\d+ tok|(\d+))|cached (\d+) inc_pp (\d+)) tg (\d+) t/s(?: (?:mem )?([\d.]+)GB)?)");
        const auto match = figures.match(line);
        if (!match.hasMatch())
            return;
        m_output.take(number, number);
        addRow(number, {{"context", match.captured(1)},
                        {"cached_tokens", match.captured(3)},
                        {"prefill_tps", match.captured(2) + match.captured(4)},
                        {"decode_tps", match.captured(5)},
                        {"peak_memory_gb", match.captured(6)},
                        {"pass", match.captured(3).isEmpty() ? "" : "cached"}});
    }

    void addRow(int line, TextMap cells)
    {
        // With these it passes on the engine's own rates. With the others it depends on what the server reports.
        const bool isByEngine = m_names["server"] == "MLX" || m_names["server"].startsWith("Ollama");
        if (!std::exchange(m_hasTable, true)) {
            m_output.startTable({.tool = contextBenchmarks,
                                 .timedAt = isByEngine ? TimedAt::InProcess : TimedAt::Unstated,
                                 .decodeRule = isByEngine ? DecodeRule::WithFirst : DecodeRule::Unstated,
                                 .caveat = "A context such as 16k names the prompt's file. The server may have read "
                                           "fewer tokens, which only the tool's CSV shows.",
                                 .poolsRepeats = false,
                                 .sumsStreams = true});
        }
        cells.insert(m_names);
        m_output.addRow(line, cells);
    }

    ToolOutput& m_output;
    TextMap m_names;
    RawTable m_header;
    bool m_hasTable = false;
};

void readContextBenchmarks(ToolOutput& output, ImportDraft&)
{
    if (!output.content().contains(u" Benchmark Results"))
        return;
    ContextReportReader reader(output);
    forEachLine(output.content(),
                [&](QStringView line, int number) { reader.read(line.left(2000).trimmed().toString(), number); });
}

} // namespace

ToolReader context_benchmarks()
{
    return {.name = contextBenchmarks, .meaningOf = contextBenchmarksMeaning, .readText = readContextBenchmarks};
}

} // namespace twinbench::tools
