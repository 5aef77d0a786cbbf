#pragma once

#include "models/records/trial.h"

namespace twinbench {

/// Below this, a decode rate says more about jitter than about speed.
constexpr int fewestTokensForRate = 8;

inline double toMs(qint64 microseconds)
{
    return static_cast<double>(microseconds) / 1000;
}

/// What a stream's events alone say. Times count from t0. An arrival is a run of events that came so close together
/// that no decoding can lie between them.
struct StreamTiming {
    int eventCount = 0;
    qint64 firstUs = 0;
    qint64 lastUs = 0;
    /// n: the server's count, else one for each event.
    int tokens = 0;
    /// k: the tokens of the first arrival.
    int firstTokens = 0;
    int arrivals = 0;
    int firstArrivalEvents = 0;
    /// The usual time that an event takes, with each arrival's wait shared out among its events.
    double usualGapUs = 0;
    /// The longest wait among the first few events, and when it began.
    qint64 earlyGapUs = 0;
    qint64 earlyGapStartUs = 0;
    /// The time lost in waits that were far longer than usual; the longest of them, and when it began.
    qint64 pausedUs = 0;
    qint64 longestPauseUs = 0;
    qint64 longestPauseStartUs = 0;
};

/// `total` is how many tokens the events held in all, where that is known.
StreamTiming timeStream(const TokenEvents& events, std::optional<int> total);

/// Tokens in each event, adding up to `total`: the server's counts, else shared out by text length.
std::vector<double> tokensPerEvent(const TokenEvents& events, std::optional<int> total);

} // namespace twinbench
