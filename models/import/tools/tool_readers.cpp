#include "models/import/tools/tool_readers.h"

#include <array>

namespace twinbench {

std::span<const ToolReader> toolReaders()
{
    // llama-benchy's Markdown table has the columns that mark llama-bench's, so it is tried first.
    static constexpr std::array readers{
        ToolReader{.name = "llama-benchy", .readTable = readLlamaBenchy, .headerKeys = "test_name t_s_mean"},
        ToolReader{.name = "llama-bench", .readTable = readLlamaBench, .headerKeys = "test t_s avg_ts model_type"},
        ToolReader{.name = "llama-batched-bench", .readTable = readBatchedBench, .headerKeys = "s_pp_t_s s_tg_t_s"},
        ToolReader{.name = "mlx_lm.benchmark", .readText = readMlxBenchmark},
        ToolReader{.name = "vllm bench serve", .readTable = readVllmBench, .tableInText = vllmConsoleTable},
    };
    return readers;
}

} // namespace twinbench
