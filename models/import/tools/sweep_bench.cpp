#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"

namespace twinbench::tools {
namespace {

constexpr const char* sweepBench = "llama-sweep-bench";

/// At each depth N_KV it times TG steps of decode, discards them, and then times the next PP tokens.
std::optional<TableMeaning> sweepBenchMeaning(const RawTable& table)
{
    const bool hasSpeed = table.has("s_pp_t_s") || table.has("s_tg_t_s") || table.has("speed_tg");
    // llama-batched-bench has the same columns, and one for the batch.
    if (!table.has("n_kv") || !hasSpeed || table.has("b") || table.has("pl"))
        return std::nullopt;
    // Without PP, which people drop, nothing says how many tokens a prefill rate is of.
    const bool hasSteps = table.has("pp");
    const ColumnRole prefill = hasSteps ? ColumnRole(Metric::Prefill) : ColumnRole::Ignored;
    return TableMeaning{.tool = sweepBench,
                        .timedAt = TimedAt::InProcess,
                        .decodeRule = DecodeRule::Steps,
                        .roles = {{"n_kv", hasSteps ? ColumnRole::CachedTokens : ColumnRole::Context},
                                  {"pp", ColumnRole::PrefillTokens},
                                  {"tg", ColumnRole::OutputTokens},
                                  {"s_pp_t_s", prefill},
                                  {"speed_pp", prefill},
                                  {"s_tg_t_s", Metric::Decode},
                                  {"speed_tg", Metric::Decode},
                                  {"t_pp", ColumnRole::Ignored},
                                  {"t_tg", ColumnRole::Ignored},
                                  {"rss_hwm", ColumnRole::Ignored},
                                  {"vram_delta", ColumnRole::Ignored}},
                        .settings = announcedSettings(table.before),
                        .poolsRepeats = false,
                        .isOnePass = true,
                        .decodesFirst = true};
}

} // namespace

ToolReader sweep_bench()
{
    return {.name = sweepBench, .meaningOf = sweepBenchMeaning, .headerKeys = "n_kv s_pp_t_s s_tg_t_s"};
}

} // namespace twinbench::tools
