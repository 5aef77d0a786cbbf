#include "models/compare/launch_ratio.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinbench {
namespace {

// Standard deviations of the logarithm of a launch's speed. docs/comparing.md has the runs that they were checked on.
/// No machine is taken to be steadier than this.
constexpr double leastSpread = 0.005;
/// With one launch and no history, launches are assumed to scatter this many times as much as trials.
constexpr double assumedTimesTrials = 2;
/// That assumed spread is at least this much.
constexpr double leastAssumedSpread = 0.02;
/// And at most this much, so that a few stalled trials cannot hide a machine at half its speed.
constexpr double mostAssumedSpread = 0.175;
/// Student's t with one or two degrees of freedom allows for any spread at all, and would miss a machine at a third of
/// its speed. A gap also counts if it holds at three times the observed spread, and at least this much.
constexpr double leastExtremeSpread = 0.1;
constexpr double extremeTimesObserved = 3;

/// From this many degrees of freedom, an observed spread stands by itself.
constexpr double enoughFreedom = 3;
/// The degrees of freedom of a spread that is a fixed bound, and not an estimate.
constexpr double freedomOfABound = 30;

double squared(double value)
{
    return value * value;
}

double countOf(const LaunchSeries& side)
{
    return static_cast<double>(side.logs.size());
}

Basis basisOf(const LaunchSeries& side)
{
    return side.logs.size() > 1 ? Basis::Launches : side.history.isKnown() ? Basis::History : Basis::Assumed;
}

/// The variance of one launch if launches scatter as much as trials do.
double plainVariance(const LaunchSeries& side)
{
    return std::max(side.trials.variance, squared(leastSpread)) + side.trialError;
}

Spread assumedSpread(const LaunchSeries& side)
{
    const double fromTrials = squared(assumedTimesTrials) * side.trials.variance;
    const double variance = std::clamp(fromTrials, squared(leastAssumedSpread) + side.trialError,
                                       squared(mostAssumedSpread) + side.trialError);
    // The further a bound lies from what the trials suggest, the less it matters how well they are known.
    const double distance = std::max(variance / fromTrials, fromTrials / variance);
    return {variance, std::min(side.trials.degreesOfFreedom * squared(distance), freedomOfABound)};
}

/// The spread of one launch, as far as it was observed. Unknown where it has to be assumed.
Spread observedSpread(const LaunchSeries& side)
{
    if (basisOf(side) == Basis::Launches)
        return side.spread();
    // A session that was less steady than the machine's past gets the benefit of the doubt.
    return {std::max({side.history.variance, side.trials.variance, squared(leastSpread)}),
            side.history.degreesOfFreedom};
}

/// Three readings of how far a side's mean may be off.
struct SideError {
    Spread cautious;
    Spread plain;
    Spread extreme;
};

SideError errorOf(const LaunchSeries& side, const Spread& observed)
{
    const Spread assumed = assumedSpread(side);
    const Spread cautious = observed.isKnown() ? observed : assumed;
    SideError error{cautious, cautious, cautious};
    if (observed.degreesOfFreedom < enoughFreedom) {
        const double seen = observed.isKnown() ? observed.variance : 0;
        error.plain = {std::max(seen, plainVariance(side)), freedomOfABound};
        if (observed.isKnown()) {
            error.extreme = {
                std::max({squared(extremeTimesObserved) * seen, squared(leastExtremeSpread), assumed.variance}),
                freedomOfABound};
        }
    }
    for (Spread* spread : {&error.cautious, &error.plain, &error.extreme})
        spread->variance /= countOf(side);
    return error;
}

/// Of the differences, lap by lap.
Spread pairedSpread(const LaunchEvidence& evidence)
{
    LaunchSeries differences;
    for (const auto& [lap, log] : evidence.a.logs)
        differences.logs[lap] = evidence.b.logs.at(lap) - log;
    return differences.spread();
}

/// The variance to add because a machine's speed changes over time. Launches that run close together all meet the same
/// speed, so their own scatter does not show that change, and more of them do not average it away.
double sharedVariance(const LaunchSeries& side, bool sidesOverlapInTime)
{
    double variance = 0;
    if (countOf(side) > side.sessions)
        variance += std::max(side.trials.variance, side.spread().variance / 2) / side.sessions;
    // If all sessions of one side came before the other's, a lasting change in the machine looks like a gap between
    // the sides. Such a side is trusted no more than a single launch.
    if (side.sessions > 1) {
        const double asOneLaunch =
            std::min(squared(assumedTimesTrials) * side.trials.variance, squared(mostAssumedSpread));
        variance += sidesOverlapInTime ? side.trials.variance : std::max(side.trials.variance, asOneLaunch);
    }
    return variance;
}

SideError unpairedErrorOf(const LaunchSeries& side, const LaunchSeries& other, const LaunchEvidence& evidence)
{
    SideError error = errorOf(side, observedSpread(side));
    if (!evidence.onOneMachine)
        return error;
    if (basisOf(side) == Basis::Launches) {
        for (Spread* spread : {&error.cautious, &error.extreme})
            spread->variance += sharedVariance(side, evidence.sidesOverlapInTime);
    } else if (basisOf(side) == Basis::Assumed && basisOf(other) == Basis::Launches) {
        error.cautious.variance = std::max(error.cautious.variance, other.spread().variance);
    }
    return error;
}

double strictnessOf(const LaunchEvidence& evidence)
{
    // A plan can be looked at after each of its laps, and those looks together get a quarter of what its end gets.
    return squared(evidence.looks) * (evidence.unfinishedPlanOf > 0 ? 4 * evidence.unfinishedPlanOf : 1);
}

LaunchSeries meanOfSeries(const std::vector<const LaunchSeries*>& all)
{
    const auto count = static_cast<double>(all.size());
    LaunchSeries pooled{
        .trials = all.front()->trials, .history = all.front()->history, .sessions = all.front()->sessions};
    pooled.trials.variance = pooled.history.variance = 0;
    double mean = 0;
    std::map<Lap, std::vector<double>> deviations;
    for (const LaunchSeries* series : all) {
        const double own = series->mean();
        mean += own / count;
        for (const auto& [lap, log] : series->logs)
            deviations[lap].push_back(log - own);
        pooled.trialError += series->trialError / squared(count);
        for (const auto part : {&LaunchSeries::trials, &LaunchSeries::history}) {
            (pooled.*part).variance += (series->*part).variance / count;
            (pooled.*part).degreesOfFreedom =
                std::min((pooled.*part).degreesOfFreedom, (series->*part).degreesOfFreedom);
        }
    }
    for (const auto& [lap, own] : deviations)
        pooled.logs[lap] = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    const double shift = mean - pooled.mean();
    for (auto& entry : pooled.logs)
        entry.second += shift;
    return pooled;
}

} // namespace

double LaunchSeries::mean() const
{
    double sum = 0;
    for (const auto& entry : logs)
        sum += entry.second;
    return sum / countOf(*this);
}

Spread LaunchSeries::spread() const
{
    const double centre = mean();
    Spread between{0, std::max(0.0, countOf(*this) - 1)};
    for (const auto& entry : logs)
        between.variance += between.isKnown() ? squared(entry.second - centre) / between.degreesOfFreedom : 0;
    return between;
}

void pairLaps(LaunchEvidence& evidence, const std::set<Lap>& broken)
{
    std::map<Lap, double> ofA;
    std::map<Lap, double> ofB;
    for (const auto& [lap, log] : evidence.a.logs) {
        if (const auto other = evidence.b.logs.find(lap);
            lap.alternates && other != evidence.b.logs.end() && !broken.contains(lap)) {
            ofA[lap] = log;
            ofB[lap] = other->second;
        }
    }
    evidence.isPaired = ofA.size() > 1;
    if (evidence.isPaired) {
        evidence.a.logs = std::move(ofA);
        evidence.b.logs = std::move(ofB);
    }
}

LaunchEvidence meanOfCells(const std::vector<const LaunchEvidence*>& cells)
{
    LaunchEvidence pooled{.isPaired = true,
                          .onOneMachine = cells.front()->onOneMachine,
                          .sidesOverlapInTime = cells.front()->sidesOverlapInTime};
    std::vector<const LaunchSeries*> ofA;
    std::vector<const LaunchSeries*> ofB;
    for (const LaunchEvidence* cell : cells) {
        ofA.push_back(&cell->a);
        ofB.push_back(&cell->b);
        pooled.isPaired &= cell->isPaired;
        pooled.looks = std::max(pooled.looks, cell->looks);
        pooled.unfinishedPlanOf = std::max(pooled.unfinishedPlanOf, cell->unfinishedPlanOf);
    }
    pooled.a = meanOfSeries(ofA);
    pooled.b = meanOfSeries(ofB);
    return pooled;
}

std::optional<LaunchRatio> launchRatio(const LaunchEvidence& evidence)
{
    const auto isJudgeable = [](const LaunchSeries& side) {
        return !side.logs.empty() && (basisOf(side) != Basis::Assumed || side.trials.isKnown());
    };
    const LaunchSeries& a = evidence.a;
    const LaunchSeries& b = evidence.b;
    if (!isJudgeable(a) || !isJudgeable(b))
        return std::nullopt;
    SideError ofA;
    SideError ofB;
    // Where both errors come from one estimate, its degrees of freedom count once.
    double mostFreedom = HUGE_VAL;
    if (evidence.isPaired) {
        const Spread differences = pairedSpread(evidence);
        ofA = errorOf(a, {differences.variance / 2, differences.degreesOfFreedom});
        ofB = errorOf(b, {differences.variance / 2, differences.degreesOfFreedom});
        mostFreedom = differences.degreesOfFreedom;
    } else {
        ofA = unpairedErrorOf(a, b, evidence);
        ofB = unpairedErrorOf(b, a, evidence);
        if (evidence.onOneMachine && basisOf(a) == Basis::History && basisOf(b) == Basis::History)
            mostFreedom = std::max(a.history.degreesOfFreedom, b.history.degreesOfFreedom);
    }
    const auto reading = [&](Spread SideError::*kind) {
        LogRatio ratio = welchRatio(b.mean() - a.mean(), ofA.*kind, ofB.*kind);
        if (kind == &SideError::cautious || mostFreedom >= enoughFreedom)
            ratio.degreesOfFreedom = std::min(ratio.degreesOfFreedom, mostFreedom);
        ratio.strictness = strictnessOf(evidence);
        return ratio;
    };
    const LogRatio cautious = reading(&SideError::cautious);
    const LogRatio extreme = reading(&SideError::extreme);
    const bool hasFewLaunches = std::min(ofA.cautious.degreesOfFreedom, ofB.cautious.degreesOfFreedom) < enoughFreedom;
    const bool needsExtreme = hasFewLaunches && extreme.pValue() < std::min(firstLookRate, cautious.pValue()) &&
                              cautious.pValue() > firstLookRate / 10;
    return LaunchRatio{needsExtreme ? extreme : cautious, reading(&SideError::plain), std::max(basisOf(a), basisOf(b)),
                       static_cast<int>(std::min(a.logs.size(), b.logs.size())), evidence.isPaired};
}

LaunchRatio meanOfRows(const std::vector<LaunchRatio>& ratios)
{
    LaunchRatio pooled = ratios.front();
    std::vector<LogRatio> cautious;
    std::vector<LogRatio> plain;
    double sharedError = 0;
    for (const LaunchRatio& ratio : ratios) {
        cautious.push_back(ratio.cautious);
        plain.push_back(ratio.plain);
        pooled.basis = std::max(pooled.basis, ratio.basis);
        pooled.launches = std::min(pooled.launches, ratio.launches);
        sharedError += ratio.isPaired ? 0 : ratio.cautious.standardError / static_cast<double>(ratios.size());
    }
    pooled.isPaired = sharedError == 0;
    pooled.cautious = *pooledLogRatio(cautious);
    pooled.plain = *pooledLogRatio(plain);
    // A whole session can be unlucky, so unless the sides took turns, more rows do not average its luck away.
    pooled.cautious.standardError = std::max(pooled.cautious.standardError, sharedError);
    return pooled;
}

std::optional<int> launchesToResolve(const LaunchEvidence& evidence, double margin, double cutoff)
{
    // An estimate that just sufficed would fall short half of the time.
    constexpr double reserve = 1.25;
    constexpr int fewestLaps = 4;
    const auto guessOf = [](const LaunchSeries& side) {
        return std::max(observedSpread(side).variance, plainVariance(side));
    };
    const int laps = evidence.isPaired ? static_cast<int>(evidence.a.logs.size()) : 0;
    const double variance =
        laps >= fewestLaps ? pairedSpread(evidence).variance : guessOf(evidence.a) + guessOf(evidence.b);
    const double gap = evidence.b.mean() - evidence.a.mean();
    for (int more = std::max(2, fewestLaps - laps); more <= mostPracticalLaunches; ++more) {
        const double count = laps + more;
        const LogRatio then{gap, reserve * std::sqrt(variance / count), count - 1, squared(evidence.looks + 1)};
        if (std::abs(gap) > std::log1p(margin) ? then.pValue() <= cutoff : then.isWithin(margin))
            return more;
    }
    return std::nullopt;
}

} // namespace twinbench
