#include "models/common/statistics.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <set>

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

std::map<int, std::vector<double>> Estimate::samplesByLaunch() const
{
    std::map<int, std::vector<double>> byLaunch;
    for (size_t index = 0; index < samples.size(); ++index)
        byLaunch[launches.empty() ? 1 : launches[index]].push_back(samples[index]);
    return byLaunch;
}

int Estimate::launchCount() const
{
    return launches.empty() ? 1 : static_cast<int>(std::set(launches.begin(), launches.end()).size());
}

LogSample logSample(const std::vector<double>& samples)
{
    LogSample logs{.count = static_cast<double>(samples.size())};
    std::vector<double> values(samples.size());
    std::transform(samples.begin(), samples.end(), values.begin(), [](double sample) { return std::log(sample); });
    for (const double value : values)
        logs.mean += value / logs.count;
    if (samples.size() > 1) {
        for (const double value : values)
            logs.variance += std::pow(value - logs.mean, 2) / (logs.count - 1);
    }
    return logs;
}

std::optional<Estimate> estimate(std::vector<double> samples, std::vector<int> launches)
{
    if (samples.empty())
        return std::nullopt;
    if (std::all_of(launches.begin(), launches.end(), [](int launch) { return launch == 1; }))
        launches = {};
    Estimate result{*median(samples), std::nullopt, std::move(samples), std::move(launches)};
    std::vector<double> launchMedians;
    if (result.launchCount() > 1) {
        for (const auto& [launch, own] : result.samplesByLaunch())
            launchMedians.push_back(*median(own));
    }
    const LogSample logs = logSample(launchMedians.empty() ? result.samples : launchMedians);
    if (logs.count < 2)
        return result;
    const double reach = studentQuantile(0.975, logs.count - 1) * std::sqrt(logs.variance / logs.count);
    result.interval = Interval{std::min(result.median, std::exp(logs.mean - reach)),
                               std::max(result.median, std::exp(logs.mean + reach))};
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
