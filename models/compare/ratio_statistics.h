#pragma once

#include "models/common/statistics.h"

namespace twinbench {

constexpr double falseAlarmRate = 0.05;
constexpr int mostPracticalTrials = 100;

/// The logarithms of one side's samples.
struct LogSample {
    double mean = 0;
    double variance = 0;
    double count = 0;
};

LogSample logSample(const std::vector<double>& samples);

/// The logarithm of a ratio, with Student's t uncertainty.
struct LogRatio {
    double mean = 0;
    double standardError = 0;
    double degreesOfFreedom = 0;

    /// 95%, as a ratio.
    Interval interval() const;
    /// Two-sided, against the ratio `expected`.
    double pValue(double expected = 1) const;
    /// The whole interval lies between 1 ÷ (1 + margin) and 1 + margin.
    bool isWithin(double margin) const;
};

/// Welch's estimate of b ÷ a. None unless both sides have two samples or more.
std::optional<LogRatio> welchRatio(const LogSample& a, const LogSample& b);

/// The geometric mean of independent ratios. If they scatter more than their own intervals explain, its interval widens
/// to match.
std::optional<LogRatio> pooledLogRatio(const std::vector<LogRatio>& ratios);

/// Benjamini–Hochberg at `falseAlarmRate`: p-values up to the result are discoveries. Below 0 if there is none.
double discoveryCutoff(std::vector<double> pValues);

/// The fewest trials to add on each side for a verdict, if means and spreads stay as they are. A difference needs a
/// p-value under `cutoff`. None if no practical number would do, as when the ratio lies at the margin.
std::optional<int> trialsToResolve(LogSample a, LogSample b, double margin, double cutoff);

} // namespace twinbench
