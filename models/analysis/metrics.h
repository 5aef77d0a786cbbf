#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// The figures of the cells table, which the grid and the charts can show.
enum class Metric {
    Ttft,
    Prefill,
    Decode,
    Load,
    FirstPrefill,
    Aggregate,
    Overlap,
    PeakMemory,
    Weights,
    DraftAcceptance,
    ServerPrefill,
    ServerDecode,
};

template <>
struct EnumNames<Metric> {
    static constexpr std::array names{
        "ttft_ms", "prefill_tps",    "decode_tps", "load_ms",          "first_prefill_ms",   "aggregate_tps",
        "overlap", "peak_memory_gb", "weights_gb", "draft_acceptance", "server_prefill_tps", "server_decode_tps"};
};

QList<Metric> allMetrics();
/// "Decode".
QString metricName(Metric figure);
/// "Decode (tok/s)".
QString metricTitle(Metric figure);
bool isDuration(Metric figure);
/// "31.2 tok/s" or "3.21 s"; a dash when unknown.
QString metricText(Metric figure, std::optional<double> value);
/// "31.2 tok/s (95%: 30.9 to 31.6)", or that one trial has no interval.
QString estimateText(Metric figure, const Estimate& estimate);
/// What the figure is, as a sentence.
QString metricMeaning(Metric figure);
/// Why cells may lack the figure, as a sentence.
QString whyAbsent(Metric figure);

std::optional<Estimate> figureOf(const CellResult& cell, Metric figure);

} // namespace twinbench
