#pragma once

#include "models/analysis/ratio_statistics.h"
#include "models/common/names.h"
#include "models/plan/laps.h"

#include <set>

namespace twinbench {

/// Where a ratio's spread between launches comes from. Ordered from strongest to weakest.
enum class Basis { Launches, History, Assumed };

template <>
struct EnumNames<Basis> {
    static constexpr std::array names{"launches", "history", "assumed"};
};

/// One side's evidence for a figure. Trials of a launch share its luck, so each launch counts once.
struct LaunchSeries {
    /// The logarithm of each launch's median. Empty for a figure that came without its trials.
    std::map<Lap, double> logs;
    /// Of the trials within a launch.
    Spread trials;
    /// What that adds to the variance of one launch's figure.
    double trialError = 0;
    /// Between this machine's earlier launches.
    Spread history;
    int sessions = 1;

    double mean() const;
    /// Between its own launches.
    Spread spread() const;
};

/// Both sides' evidence for a ratio.
struct LaunchEvidence {
    LaunchSeries a;
    LaunchSeries b;
    /// Both hold the same laps, two or more, in which the rows took turns.
    bool isPaired = false;
    bool onOneMachine = false;
    /// Each side has a session that began after one of the other's.
    bool sidesOverlapInTime = false;
    /// See `Laps::lookOf`.
    int looks = 1;
    /// Launches that are planned and not yet measured make this an early look.
    int unfinishedPlanOf = 0;
};

/// Sets `isPaired` if both sides have two alternating laps in common, and then drops their other launches. `broken` are
/// the laps whose launches did not follow one another after all.
void pairLaps(LaunchEvidence& evidence, const std::set<Lap>& broken);

/// The evidence for the geometric mean of several cells of one pair of rows, whose launches they share.
LaunchEvidence meanOfCells(const std::vector<const LaunchEvidence*>& cells);

/// b ÷ a. Few launches cannot tell how far launches scatter, so there are two readings. From four a side they agree.
struct LaunchRatio {
    /// A difference must hold even if launches scatter widely.
    LogRatio cautious;
    /// Two sides that agree closely are a sign that launches do not.
    LogRatio plain;
    Basis basis = Basis::Assumed;
    /// On the side that has fewer.
    int launches = 1;
    bool isPaired = false;

    /// The one whose interval is shown: `plain` where that shows the sides to be the same.
    const LogRatio& shown(double margin) const { return plain.isWithin(margin) ? plain : cautious; }
};

/// None if a side has no trials, or only one launch and nothing that tells how steady it is.
std::optional<LaunchRatio> launchRatio(const LaunchEvidence& evidence);

/// The geometric mean over different pairs of rows. `ratios` is not empty.
LaunchRatio meanOfRows(const std::vector<LaunchRatio>& ratios);

constexpr int mostPracticalLaunches = 30;

/// The alternating launches to add on each side for a verdict, if the ratio and the spread stay as they are. A
/// difference needs a p-value under `cutoff`. None if no practical number would do, as when the ratio is at the margin.
std::optional<int> launchesToResolve(const LaunchEvidence& evidence, double margin, double cutoff);

} // namespace twinbench
