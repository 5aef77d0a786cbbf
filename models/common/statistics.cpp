#include "models/common/statistics.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

namespace policies = boost::math::policies;
using Student = boost::math::students_t_distribution<
    double, policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                             policies::overflow_error<policies::ignore_error>>>;

} // namespace

std::optional<double> quantileInPlace(std::span<double> values, double share)
{
    if (values.empty())
        return std::nullopt;
    const double position = share * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin(), below, values.end());
    if (below + 1 == values.end())
        return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

std::optional<Estimate> estimate(std::vector<double> samples)
{
    if (samples.empty())
        return std::nullopt;
    Estimate result{*median(samples), std::nullopt, std::move(samples)};
    const auto count = static_cast<double>(result.samples.size());
    if (count < 2)
        return result;
    double mean = 0;
    for (const double sample : result.samples)
        mean += std::log(sample) / count;
    double squares = 0;
    for (const double sample : result.samples)
        squares += std::pow(std::log(sample) - mean, 2);
    const double margin = studentQuantile(0.975, count - 1) * std::sqrt(squares / (count - 1) / count);
    result.interval = Interval{std::exp(mean - margin), std::exp(mean + margin)};
    return result;
}

double studentQuantile(double probability, double degreesOfFreedom)
{
    return boost::math::quantile(Student(degreesOfFreedom), probability);
}

double studentCdf(double t, double degreesOfFreedom)
{
    return boost::math::cdf(Student(degreesOfFreedom), t);
}

} // namespace twinbench
