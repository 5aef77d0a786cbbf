#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// Below this, a decode rate says more about jitter than about speed.
constexpr int fewestTokensForRate = 8;

/// What a stream's events alone say. Times count from t0.
struct StreamTiming {
    int eventCount = 0;
    qint64 firstUs = 0;
    qint64 lastUs = 0;
    /// n: the server's count, else one for each event.
    int tokens = 0;
    /// k: the tokens that had arrived at `firstUs`.
    int firstTokens = 0;
    double medianGapUs = 0;
    /// The longest wait among the first few events, and when it began.
    qint64 earlyGapUs = 0;
    qint64 earlyGapStartUs = 0;
};

StreamTiming timeStream(const TrialRecord& trial);

/// Tokens in each event, adding up to `total`: the server's counts, else shared out by text length.
std::vector<double> tokensPerEvent(const TokenEvents& events, std::optional<int> total);

} // namespace twinbench
