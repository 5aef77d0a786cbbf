#pragma once

#include "models/common/names.h"
#include "models/records/summary.h"

namespace twinbench {

/// What a column of a table holds.
enum class ColumnRole {
    Ignored,
    /// Rows that differ in it become setups.
    Setting,
    Machine,
    Server,
    Model,
    Quant,
    Setup,
    Context,
    Mode,
    Concurrency,
    OutputTokens,
    Status,
    TtftMs,
    TtftS,
    PrefillTps,
    DecodeTps,
    TokenMs,
    AggregateTps,
    LoadMs,
    PeakMemoryGb,
    WeightsGb,
};

template <>
struct EnumNames<ColumnRole> {
    static constexpr std::array names{
        "ignore",      "setting",    "machine",      "server",        "model",   "quant",          "setup",
        "context",     "mode",       "concurrency",  "output_tokens", "status",  "ttft_ms",        "ttft_s",
        "prefill_tps", "decode_tps", "ms_per_token", "aggregate_tps", "load_ms", "peak_memory_gb", "weights_gb"};
};

/// What a column's name alone says.
struct ColumnGuess {
    ColumnRole role = ColumnRole::Ignored;
    Statistic statistic = Statistic::Unstated;
    /// Among columns of one role, the lowest wins.
    int rank = 0;
    /// A TTFT whose name states no unit, or a length that may be the server's window.
    bool doubtful = false;
};

/// For a name as `columnKey` spells it. None if it is not known.
std::optional<ColumnGuess> guessColumn(const QString& key);

} // namespace twinbench
