#include "models/import/draft/printed_runs.h"
#include "models/input/json_objects.h"

#include <utility>

namespace twinbench::tools {
namespace {

constexpr const char* lmStudio = "LM Studio";

/// Its source is closed, and its documents do not say which tokens the rate counts.
TableMeaning lmStudioMeaning()
{
    return {.tool = lmStudio,
            .timedAt = TimedAt::InProcess,
            .caveat = "LM Studio does not say how much of the prompt came from its cache."};
}

/// /api/v0 has the counts under "usage", and /api/v1 under "stats".
TextMap lmStudioCells(const Json& reply)
{
    const auto either = [&](const char* older, const char* newer) {
        return cellAt(reply, jsonAt(reply, older).is_null() ? newer : older);
    };
    const QString id = textAt(reply, reply.contains("model") ? "model" : "model_instance_id");
    const ModelLabel label = bestLabel({{}, textAt(reply, "model_info.quant")}, id);
    return {{"model", label.model},
            {"quant", label.quant},
            {"runtime", textAt(reply, "runtime.name")},
            {"runtime_version", textAt(reply, "runtime.version")},
            {"draft_model", textAt(reply, "stats.draft_model")},
            {"status", textAt(reply, "stats.stop_reason")},
            {"context", either("usage.prompt_tokens", "stats.input_tokens")},
            {"output_tokens", either("usage.completion_tokens", "stats.total_output_tokens")},
            {"ttft_s", either("stats.time_to_first_token", "stats.time_to_first_token_seconds")},
            {"decode_tps", cellAt(reply, "stats.tokens_per_second")}};
}

void readLmStudio(ToolOutput& output, ImportDraft& draft)
{
    bool hasTable = false;
    if (output.content().contains(u"\"stats\"")) {
        forEachJsonObject(output.content(), [&](const Json& reply, int line, int lastLine) {
            if (!jsonAt(reply, "stats").contains("tokens_per_second"))
                return;
            if (!std::exchange(hasTable, true))
                output.startTable(lmStudioMeaning());
            output.addRow(line, lmStudioCells(reply));
            output.take(line, lastLine);
        });
    }
    // The line under a reply in its chat, which a copy may break at the dots.
    if (output.content().contains(u"to first token")) {
        readPrintedRuns({.meaning = lmStudioMeaning(),
                         .figures = R"((?<decode_tps>#) tok/sec\W{1,12}(?<output_tokens>#) tokens\W{1,12})"
                                    R"((?<ttft_s>#) ?s to first token(?:\W{1,12}Stop reason: )"
                                    R"((?:(?<status>User Stopped)|[\w ]{1,40}))?)"},
                        output, draft);
    }
}

} // namespace

ToolReader lm_studio()
{
    return {.name = lmStudio, .readText = readLmStudio};
}

} // namespace twinbench::tools
