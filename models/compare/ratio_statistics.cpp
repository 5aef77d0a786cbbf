#include "models/compare/ratio_statistics.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

LogSample logSample(const std::vector<double>& samples)
{
    LogSample logs{.count = static_cast<double>(samples.size())};
    for (const double sample : samples)
        logs.mean += std::log(sample) / logs.count;
    if (samples.size() > 1) {
        for (const double sample : samples)
            logs.variance += std::pow(std::log(sample) - logs.mean, 2) / (logs.count - 1);
    }
    return logs;
}

Interval LogRatio::interval() const
{
    const double reach = studentQuantile(1 - falseAlarmRate / 2, degreesOfFreedom) * standardError;
    return {std::exp(mean - reach), std::exp(mean + reach)};
}

double LogRatio::pValue(double expected) const
{
    return 2 * studentCdf(-std::abs(mean - std::log(expected)) / standardError, degreesOfFreedom);
}

bool LogRatio::isWithin(double margin) const
{
    const double room = std::log1p(margin) - std::abs(mean);
    return room > 0 && 2 * studentCdf(-room / standardError, degreesOfFreedom) <= falseAlarmRate;
}

std::optional<LogRatio> welchRatio(const LogSample& a, const LogSample& b)
{
    if (a.count < 2 || b.count < 2)
        return std::nullopt;
    // Equal samples have no variance, which leaves the degrees of freedom undefined. So it gets a floor, far below what
    // any clock resolves.
    constexpr double leastVariance = 1e-18;
    const double ofA = std::max(a.variance, leastVariance) / a.count;
    const double ofB = std::max(b.variance, leastVariance) / b.count;
    return LogRatio{b.mean - a.mean, std::sqrt(ofA + ofB),
                    std::pow(ofA + ofB, 2) / (ofA * ofA / (a.count - 1) + ofB * ofB / (b.count - 1))};
}

std::optional<LogRatio> pooledLogRatio(const std::vector<LogRatio>& ratios)
{
    if (ratios.size() < 2)
        return ratios.empty() ? std::nullopt : std::optional(ratios.front());
    const auto count = static_cast<double>(ratios.size());
    double mean = 0;
    double within = 0;
    double satterthwaite = 0;
    for (const LogRatio& ratio : ratios) {
        const double variance = std::pow(ratio.standardError, 2);
        mean += ratio.mean / count;
        within += variance;
        satterthwaite += variance * variance / ratio.degreesOfFreedom;
    }
    double between = 0;
    for (const LogRatio& ratio : ratios)
        between += std::pow(ratio.mean - mean, 2) * count / (count - 1);
    return LogRatio{mean, std::sqrt(std::max(within, between)) / count, within * within / satterthwaite};
}

double discoveryCutoff(std::vector<double> pValues)
{
    std::sort(pValues.begin(), pValues.end());
    for (size_t rank = pValues.size(); rank > 0; --rank) {
        const double cutoff = falseAlarmRate * static_cast<double>(rank) / static_cast<double>(pValues.size());
        if (pValues[rank - 1] <= cutoff)
            return cutoff;
    }
    return -1;
}

std::optional<int> trialsToResolve(LogSample a, LogSample b, double margin, double cutoff)
{
    const auto resolves = [&](int more) {
        const auto ratio = welchRatio({a.mean, a.variance, a.count + more}, {b.mean, b.variance, b.count + more});
        return std::abs(ratio->mean) > std::log1p(margin) ? ratio->pValue() <= cutoff : ratio->isWithin(margin);
    };
    if (!resolves(mostPracticalTrials))
        return std::nullopt;
    int tooFew = 0;
    int enough = mostPracticalTrials;
    while (enough - tooFew > 1) {
        const int middle = (tooFew + enough) / 2;
        (resolves(middle) ? enough : tooFew) = middle;
    }
    return enough;
}

} // namespace twinbench
