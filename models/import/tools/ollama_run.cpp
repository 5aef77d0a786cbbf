#include "models/import/draft/printed_runs.h"
#include "models/input/json_objects.h"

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

void readOllamaRun(ToolOutput& output, ImportDraft& draft)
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
         .command = R"(\bollama run (?:--\S+ +)*["']?([^\s"'`-][^\s"'`]*))"},
        output, draft);
}

} // namespace

ToolReader ollama_run()
{
    return {.name = ollamaRun, .readText = readOllamaRun};
}

} // namespace twinbench::tools
