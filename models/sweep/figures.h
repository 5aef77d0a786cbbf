#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// The figures of the cells table, which the grid and the charts can show.
enum class Figure {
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
struct EnumNames<Figure> {
    static constexpr std::array names{
        "ttft_ms", "prefill_tps",    "decode_tps", "load_ms",          "first_prefill_ms",   "aggregate_tps",
        "overlap", "peak_memory_gb", "weights_gb", "draft_acceptance", "server_prefill_tps", "server_decode_tps"};
};

QList<Figure> allFigures();
/// "Decode".
QString figureName(Figure figure);
/// "Decode (tok/s)".
QString figureTitle(Figure figure);
bool isDuration(Figure figure);
/// "31.2 tok/s" or "3.21 s"; a dash when unknown.
QString figureText(Figure figure, std::optional<double> value);
/// "31.2 tok/s (95%: 30.9 to 31.6)", or that one trial has no interval.
QString estimateText(Figure figure, const Estimate& estimate);
/// What the figure is, as a sentence.
QString figureMeaning(Figure figure);
/// Why cells may lack the figure, as a sentence.
QString whyAbsent(Figure figure);

std::optional<Estimate> figureOf(const CellResult& cell, Figure figure);

} // namespace twinbench
