#pragma once

#include <map>
#include <vector>

namespace twinbench {

struct RoundResult;

/// How far a cell's trials have come. A trial is finished once it needs no further attempt, whether or not it counts.
struct TrialProgress {
    int finished = 0;
    /// The lowest trial number that has had no attempt.
    int firstUntried = 1;
    /// The number of the next attempt, for each trial that is worth another.
    std::map<int, int> retries;

    bool operator==(const TrialProgress&) const = default;
};

/// `rounds` are all attempts at one cell, in the order in which they were made.
TrialProgress progressOf(const std::vector<RoundResult>& rounds);

} // namespace twinbench
