#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace twinbench {

struct Interval {
    double low = 0;
    double high = 0;

    bool operator==(const Interval&) const = default;
};

/// A cell's figure: the median, with a 95% interval when there are two or more samples. With one launch the interval
/// covers that launch alone. With several it covers the spread between them.
struct Estimate {
    double median = 0;
    std::optional<Interval> interval;
    /// One for each accepted round, in the order they were measured.
    std::vector<double> samples;
    /// The launch of each sample. Empty if all are of the first.
    std::vector<int> launches;

    std::map<int, std::vector<double>> samplesByLaunch() const;
    int launchCount() const;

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

/// The logarithms of some samples.
struct LogSample {
    double mean = 0;
    double variance = 0;
    double count = 0;
};

LogSample logSample(const std::vector<double>& samples);

/// The interval is Student's t on the logarithms of the samples or, with several launches, of each launch's median. It
/// is stretched where it would leave out the median. Samples must be positive.
std::optional<Estimate> estimate(std::vector<double> samples, std::vector<int> launches = {});

double studentQuantile(double probability, double degreesOfFreedom);
double studentCdf(double t, double degreesOfFreedom);

} // namespace twinbench
