#pragma once

#include <optional>
#include <span>
#include <vector>

namespace twinbench {

struct Interval {
    double low = 0;
    double high = 0;

    bool operator==(const Interval&) const = default;
};

/// A cell's figure: the median, with a 95% interval when there are two or more samples.
struct Estimate {
    double median = 0;
    std::optional<Interval> interval;
    /// One for each accepted round, in the order they were measured.
    std::vector<double> samples;

    bool operator==(const Estimate&) const = default;
};

/// Interpolates between neighbours; `share` is from 0 to 1. It reorders `values`, and allocates nothing.
std::optional<double> quantileInPlace(std::span<double> values, double share);

inline std::optional<double> quantile(std::vector<double> values, double share)
{
    return quantileInPlace(values, share);
}

inline std::optional<double> median(std::vector<double> values)
{
    return quantile(std::move(values), 0.5);
}

/// The interval is Student's t on the logarithms, about their mean. Samples must be positive.
std::optional<Estimate> estimate(std::vector<double> samples);

double studentQuantile(double probability, double degreesOfFreedom);
double studentCdf(double t, double degreesOfFreedom);

} // namespace twinbench
