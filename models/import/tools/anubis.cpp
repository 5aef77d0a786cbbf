#include "models/import/draft/tool_reader.h"

namespace twinbench::tools {
namespace {

constexpr const char* anubisName = "Anubis";

/// The export of its history has a line for each run, finished or not, with the prompt's text.
std::optional<TableMeaning> anubisMeaning(const RawTable& table)
{
    if (!table.has("model_name") || !table.has("backend") || !table.has("status") ||
        !table.has("time_to_first_token_sec"))
        return std::nullopt;
    return TableMeaning{
        .tool = anubisName,
        .timedAt = TimedAt::OverHttp,
        .decodeRule = DecodeRule::WithFirst,
        .caveat = "With Ollama, the rates are by the server's own timers. A prompt that was sent before may have come "
                  "from the cache.",
        // Its context_length is the prompt and the reply together.
        .roles = {{"context_length", ColumnRole::Ignored},
                  {"model_format", ColumnRole::Setting},
                  {"backend_process_name", ColumnRole::Ignored},
                  {"avg_gpu_frequency_mhz", ColumnRole::Ignored},
                  {"peak_gpu_frequency_mhz", ColumnRole::Ignored}}};
}

} // namespace

ToolReader anubis()
{
    return {.name = anubisName, .meaningOf = anubisMeaning};
}

} // namespace twinbench::tools
