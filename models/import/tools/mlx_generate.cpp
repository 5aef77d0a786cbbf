#include "models/import/draft/printed_runs.h"

namespace twinbench::tools {
namespace {

constexpr const char* mlxGenerate = "mlx_lm.generate";

void readMlxGenerate(ToolOutput& output, ImportDraft& draft)
{
    if (!output.content().contains(u"tokens-per-sec", Qt::CaseInsensitive))
        return;
    forEachLine(output.content(), [&](QStringView line, int number) {
        if (line.contains(u"[batch_generate] Prompt:"))
            draft.leaveOut(number, "batch_generate adds up its prompts, and does not say how many there were");
    });
    // Early versions print the rates without the counts.
    readPrintedRuns(
        {.meaning = {.tool = mlxGenerate, .timedAt = TimedAt::InProcess, .decodeRule = DecodeRule::WithFirst},
         .figures = R"((?<!batch_generate\] )(?:Prompt: +(?:(?<context>#) tokens, +)?(?<prefill_tps>#) tokens-per-sec|)"
                    R"(Generation: +(?:(?<output_tokens>#) tokens, +)?(?<decode_tps>#) tokens-per-sec|)"
                    R"(Peak memory: +(?<peak_memory_gb>#) GB))",
         .command = R"(\bmlx_v?lm[. ]generate\b(?:.*?--model[ =]+["']?([^\s"'`]+))?)",
         .options = "kv-bits|kv-group-size|max-kv-size|draft-model|num-draft-tokens|adapter-path|prompt-cache-file|"
                    "prefill-step-size"},
        output, draft);
}

} // namespace

ToolReader mlx_generate()
{
    return {.name = mlxGenerate, .readText = readMlxGenerate};
}

} // namespace twinbench::tools
