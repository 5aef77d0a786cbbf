#pragma once

#include "models/analysis/row_result.h"
#include "models/display/chart_spec.h"
#include "models/records/progress.h"

namespace twinbench {

/// The waits between a trial's token events.
struct GapSummary {
    double p50Ms = 0;
    double p99Ms = 0;
    /// A stall is longer than this: five times the median, and 20 ms above it.
    double stallAboveMs = 0;
    int stalls = 0;
};

/// None with fewer than two events.
std::optional<GapSummary> summarizeGaps(const TokenEvents& events);

/// The speed of the running round's prefill by depth, as far as it has come. Empty unless the server reports its
/// progress, and the prompt is long enough for a curve.
ChartSpec livePrefillChart(const Progress& progress, int colour);

/// The running round: one stream's prefill and then its rate, or the timeline of several.
ChartSpec liveChart(const Progress& progress, int colour);

/// A finished round: the token gaps of its one stream or of the chosen one, else the timeline.
ChartSpec roundChart(const RoundResult& round, const TrialResult* chosen, int colour);

} // namespace twinbench
