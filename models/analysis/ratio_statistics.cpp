#include "models/analysis/ratio_statistics.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

Spread pooledSpread(const std::vector<Spread>& spreads)
{
    Spread pooled;
    for (const Spread& spread : spreads) {
        pooled.variance += spread.variance * spread.degreesOfFreedom;
        pooled.degreesOfFreedom += spread.degreesOfFreedom;
    }
    if (pooled.isKnown())
        pooled.variance /= pooled.degreesOfFreedom;
    return pooled;
}

Interval LogRatio::interval() const
{
    // A ratio that is next to unknown would otherwise overflow.
    constexpr double widestReach = 20;
    const double quantile = studentQuantile(1 - falseAlarmRate / strictness / 2, degreesOfFreedom);
    const double reach = std::min(quantile * standardError, widestReach);
    return {std::exp(mean - reach), std::exp(mean + reach)};
}

double LogRatio::pValue(double expected) const
{
    return strictness * 2 * studentCdf(-std::abs(mean - std::log(expected)) / standardError, degreesOfFreedom);
}

bool LogRatio::isWithin(double margin) const
{
    const double room = std::log1p(margin) - std::abs(mean);
    return room > 0 && strictness * 2 * studentCdf(-room / standardError, degreesOfFreedom) <= falseAlarmRate;
}

LogRatio welchRatio(double difference, const Spread& errorOfA, const Spread& errorOfB)
{
    // Equal samples have no variance, which leaves the degrees of freedom undefined. So it gets a floor, far below what
    // any clock resolves.
    constexpr double leastVariance = 1e-18;
    const double ofA = std::max(errorOfA.variance, leastVariance);
    const double ofB = std::max(errorOfB.variance, leastVariance);
    return {difference, std::sqrt(ofA + ofB),
            std::pow(ofA + ofB, 2) / (ofA * ofA / errorOfA.degreesOfFreedom + ofB * ofB / errorOfB.degreesOfFreedom)};
}

std::optional<LogRatio> pooledLogRatio(const std::vector<LogRatio>& ratios)
{
    if (ratios.size() < 2)
        return ratios.empty() ? std::nullopt : std::optional(ratios.front());
    const auto count = static_cast<double>(ratios.size());
    double mean = 0;
    double within = 0;
    double satterthwaite = 0;
    double strictness = 1;
    for (const LogRatio& ratio : ratios) {
        const double variance = std::pow(ratio.standardError, 2);
        mean += ratio.mean / count;
        within += variance;
        strictness = std::max(strictness, ratio.strictness);
        satterthwaite += variance * variance / ratio.degreesOfFreedom;
    }
    double between = 0;
    for (const LogRatio& ratio : ratios)
        between += std::pow(ratio.mean - mean, 2) * count / (count - 1);
    return LogRatio{mean, std::sqrt(std::max(within, between)) / count, within * within / satterthwaite, strictness};
}

double discoveryCutoff(std::vector<double> pValues)
{
    std::sort(pValues.begin(), pValues.end());
    for (size_t rank = pValues.size(); rank > 0; --rank) {
        const double cutoff = firstLookRate * static_cast<double>(rank) / static_cast<double>(pValues.size());
        if (pValues[rank - 1] <= cutoff)
            return cutoff;
    }
    return -1;
}

} // namespace twinbench
