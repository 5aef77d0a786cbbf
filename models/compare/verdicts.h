#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// Gives each cell with both figures its ratio and verdict, from its evidence, and pools them overall and by model.
void judgeRatios(SessionComparison& comparison);

/// `same` is decided first. A difference needs a p-value up to `cutoff`, and a ratio beyond the margin.
RatioVerdict ratioVerdict(const JudgedRatio& judged, double margin, double cutoff);

/// Prefill is the prompt's tokens ÷ TTFT, so where a mode has both, TTFT only repeats it.
bool repeatsPrefill(const SessionComparison& comparison, const JudgedRatio& judged);

} // namespace twinbench
