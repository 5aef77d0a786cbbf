#pragma once

// The forms that `pictureOf` chooses from.

#include "models/figures/picture.h"

namespace twinbench {

/// A line for each row by context or streams, or for each model by quant. A point's payload is its `CellKey`.
Result<ChartSpec> curveForm(const FigureReadings& readings, const Figure& figure);

/// Each row as a point, with the figure's `x` along the x axis. A line joins those that no other beats in both.
ChartSpec tradeOffForm(const FigureReadings& readings, const Figure& figure);

/// Labelled bars, grouped by what the figure goes across, or else by model.
BarSpec barForm(const FigureReadings& readings, const Figure& figure);

constexpr int mostRankedMachines = 50;

/// Bars from the best to the worst.
Result<BarSpec> rankingForm(const FigureReadings& readings, const Figure& figure);

/// The time to the last token, as bars split into load, prefill and decode.
BarSpec waitForm(const FigureReadings& readings, const Figure& figure);

/// The time of each row's whole conversation, as bars split into needed prefill, wasted prefill and decode.
BarSpec conversationForm(const FigureReadings& readings, const Figure& figure);

/// One play as a bar for each turn, split likewise. It is of the first cell that the rows and the slice leave, and
/// needs no readings, since a play under way has none.
Result<BarSpec> turnsForm(const SourceRows& rows, const Figure& figure);

/// Top-1 agreement or KL divergence, as a group of bars for each kind of text.
Result<BarSpec> byTextForm(const FigureReadings& readings, const Figure& figure);

/// A search's candidates ranked against the baseline, or what each of its settings did.
Result<BarSpec> searchForm(const SourceRows& rows, const Figure& figure);

/// A grid with a column for each value of what the figure goes across. Across streams, the median TTFT has its
/// 95th percentile and the worst wait below it.
Result<FigureGrid> crossTableForm(const FigureReadings& readings, const Figure& figure);

} // namespace twinbench
