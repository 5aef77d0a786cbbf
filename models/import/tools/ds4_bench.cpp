#include "models/import/draft/tool_reader.h"

namespace twinbench::tools {
namespace {

constexpr const char* ds4Bench = "ds4-bench";

/// It times the prefill_tokens that bring the context up to ctx_tokens, and then gen_tokens steps of decode.
std::optional<TableMeaning> ds4BenchMeaning(const RawTable& table)
{
    if (!table.has("ctx_tokens") || !table.has("prefill_tokens") || !table.has("prefill_tps"))
        return std::nullopt;
    return TableMeaning{.tool = ds4Bench,
                        .timedAt = TimedAt::InProcess,
                        // Later versions add gen_steady_tps, which leaves out the first step.
                        .decodeRule = table.has("gen_tps") ? DecodeRule::Steps : DecodeRule::AfterFirst,
                        .poolsRepeats = false,
                        .isOnePass = true};
}

} // namespace

ToolReader ds4_bench()
{
    return {.name = ds4Bench, .meaningOf = ds4BenchMeaning};
}

} // namespace twinbench::tools
