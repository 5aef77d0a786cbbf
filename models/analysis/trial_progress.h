#pragma once

#include <map>
#include <vector>

namespace twinbench {

struct RoundResult;

/// How far the trials of one launch have come.
struct LaunchProgress {
    /// The lowest trial number that has had no attempt.
    int firstUntried = 1;
    /// The number of the next attempt, for each trial that is worth another.
    std::map<int, int> retries;

    bool operator==(const LaunchProgress&) const = default;
};

/// How far a cell's trials have come. A trial is finished once it needs no further attempt, whether or not it counts.
struct TrialProgress {
    /// In all launches.
    int finished = 0;
    /// The launches that have begun.
    std::map<int, LaunchProgress> byLaunch;

    bool operator==(const TrialProgress&) const = default;
};

/// `rounds` are all attempts at one cell, in the order in which they were made. `gaveUpTokenIds`: the row has
/// found a form of prompt that works better, so what failed for its ids is worth another attempt.
TrialProgress progressOf(const std::vector<RoundResult>& rounds, bool gaveUpTokenIds);

} // namespace twinbench
