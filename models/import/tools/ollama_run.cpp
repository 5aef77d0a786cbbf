#include "models/common/text.h"
#include "models/import/draft/printed_runs.h"
#include "models/input/json_objects.h"

#include <span>
#include <utility>

namespace twinbench::tools {
namespace {

constexpr const char* ollamaRun = "ollama run --verbose";

TableMeaning ollamaMeaning(const char* tool)
{
    return {.tool = tool,
            .timedAt = TimedAt::InProcess,
            .decodeRule = DecodeRule::WithFirst,
            .caveat = "Where Ollama does not say how many tokens were cached, they may count toward its prefill rate.",
            .server = "Ollama"};
}

/// The last object of a reply from its API has the same counts, and times in nanoseconds.
void readOllamaReplies(ToolOutput& output)
{
    bool hasTable = false;
    forEachJsonObject(output.content(), [&](const Json& reply, int line, int lastLine) {
        if (!flagAt(reply, "done").has_value())
            return;
        output.take(line, lastLine);
        if (!numberAt(reply, "eval_duration"))
            return;
        if (!std::exchange(hasTable, true))
            output.startTable(ollamaMeaning("Ollama's API"));
        const auto count = [&](const char* name) { return numberAt(reply, name).value_or(0); };
        const auto rate = [&](double tokens, const char* time) {
            return cellOf(count(time) > 0 ? tokens / count(time) * 1e9 : 0);
        };
        const double prefilled = count("prompt_eval_count") - count("prompt_eval_cached_count");
        output.addRow(line, {{"model", textAt(reply, "model")},
                             {"context", cellAt(reply, "prompt_eval_count")},
                             {"cached_tokens", cellAt(reply, "prompt_eval_cached_count")},
                             {"output_tokens", cellAt(reply, "eval_count")},
                             {"prefill_tps", rate(prefilled, "prompt_eval_duration")},
                             {"decode_tps", rate(count("eval_count"), "eval_duration")}});
    });
}

/// Older versions count cached tokens as if they had been prefilled. That shows where a prompt takes a fraction of the
/// time that the same model needed for one no longer.
void dropCachedPrefills(std::span<RawTable> tables, ImportDraft& draft)
{
    constexpr double leastSpeedUp = 5;
    struct Prefill {
        double tokens = 0;
        double seconds = 0;
    };
    QHash<QString, Prefill> earlier;
    for (RawTable& table : tables) {
        if (!table.before.isEmpty())
            earlier.clear();
        for (RawRow& row : table.rows) {
            const double tokens = table.cell(row, "context").toDouble();
            const double rate = table.cell(row, "prefill_tps").toDouble();
            if (rate <= 0 || !table.cell(row, "cached_tokens").isEmpty() || table.cell(row, "model").isEmpty())
                continue;
            Prefill& last = earlier[table.cell(row, "model") + '\n' + table.cell(row, "setup")];
            if (tokens < last.tokens || tokens / rate * leastSpeedUp >= last.seconds) {
                last = {tokens, tokens / rate};
                continue;
            }
            row.cells[table.indexOf("prefill_tps")].clear();
            draft.note(text("Line %1: the prefill rate is left out. An earlier prompt, no longer than this, took over "
                            "five times as long, so this one seems to have come from the cache.",
                            row.line));
        }
    }
}

void readOllamaTables(ToolOutput& output, ImportDraft& draft)
{
    if (output.content().contains(u"\"eval_duration\""))
        readOllamaReplies(output);
    if (!output.content().contains(u"eval rate:", Qt::CaseInsensitive))
        return;
    readPrintedRuns(
        {.meaning = ollamaMeaning(ollamaRun),
         .figures = R"(prompt eval count:[ \t]*(?<context>#) tok|prompt eval cached:[ \t]*(?<cached_tokens>#) tok|)"
                    R"(prompt eval rate:[ \t]*(?<prefill_tps>#) tok|eval count:[ \t]*(?<output_tokens>#) tok|)"
                    R"(eval rate:[ \t]*(?<decode_tps>#) tok|(?:total|load|prompt eval|eval) duration:)",
         .command = R"(\bollama run (?:--\S+ +)*["']?([^\s"'`-][^\s"'`]*))",
         .hasChat = true},
        output, draft);
}

void readOllamaRun(ToolOutput& output, ImportDraft& draft)
{
    const size_t ofOtherTools = output.tables.size();
    readOllamaTables(output, draft);
    dropCachedPrefills(std::span(output.tables).subspan(ofOtherTools), draft);
}

} // namespace

ToolReader ollama_run()
{
    return {.name = ollamaRun, .readText = readOllamaRun};
}

} // namespace twinbench::tools
