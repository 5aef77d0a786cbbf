#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// A rate over fewer tokens than this says more about the cost of a batch than about the depth.
constexpr int fewestTokensForMarginalRate = 64;

/// A part of one prefill.
struct PrefillStretch {
    /// At its end.
    int tokensLeft = 0;
    int tokens = 0;
    double ms = 0;
};

/// When the server said that it was about to read `readTokens`, counted from t0. None if it did not say.
std::optional<double> prefillStartMs(const PrefillReports& reports, int readTokens);

/// The stretches that begin and end with a report from within the prefill. A GPU works on after the server has
/// reported a batch, but all reports are early by the same amount, so these times hold.
std::vector<PrefillStretch> innerStretches(const PrefillReports& reports, int readTokens);

/// The whole prefill in stretches, whose times add up to `prefillMs` and end at the first token. It is a single one
/// where the reports are too few, or do not fit that time.
std::vector<PrefillStretch> anchoredStretches(const PrefillReports& reports, int readTokens, double prefillMs,
                                              double firstTokenMs);

} // namespace twinbench
