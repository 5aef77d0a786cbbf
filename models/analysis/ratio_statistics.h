#pragma once

#include "models/common/statistics.h"

namespace twinbench {

/// Speeds that differ by less count as the same.
constexpr double defaultMargin = 0.03;
/// The most that false verdicts may add up to, however often launches are added and the result is looked at again.
constexpr double falseAlarmRate = 0.05;
/// What the first look may use of that. Look k may use a k²-th of this, and the sum over all k stays under 5%.
constexpr double firstLookRate = 0.025;

/// An estimated variance of logarithms, and how well it is known.
struct Spread {
    double variance = 0;
    double degreesOfFreedom = 0;

    bool isKnown() const { return degreesOfFreedom > 0; }
};

/// One variance that several samples are taken to share.
Spread pooledSpread(const std::vector<Spread>& spreads);

/// The logarithm of a ratio, with Student's t uncertainty.
struct LogRatio {
    double mean = 0;
    double standardError = 0;
    double degreesOfFreedom = 0;
    /// Error rates are divided by this, which makes up for the earlier looks at the same ratio.
    double strictness = 1;

    /// 95%, or wider by `strictness`, as a ratio.
    Interval interval() const;
    /// Two-sided, against the ratio `expected`, and multiplied by `strictness`.
    double pValue(double expected = 1) const;
    /// The whole interval lies between 1 ÷ (1 + margin) and 1 + margin.
    bool isWithin(double margin) const;
};

/// Welch's estimate of a difference between two means, from the variance of each.
LogRatio welchRatio(double difference, const Spread& errorOfA, const Spread& errorOfB);

/// The geometric mean of independent ratios. If they scatter more than their own intervals explain, its interval widens
/// to match.
std::optional<LogRatio> pooledLogRatio(const std::vector<LogRatio>& ratios);

/// Benjamini–Hochberg at `firstLookRate`: p-values up to the result are discoveries. Below 0 if there is none.
double discoveryCutoff(std::vector<double> pValues);

} // namespace twinbench
