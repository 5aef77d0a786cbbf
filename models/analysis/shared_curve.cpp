#include "models/analysis/shared_curve.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

double weightOf(const CurvePoint& point)
{
    return point.trust / (point.ms * point.ms);
}

constexpr double agreement = 1.5;

/// How badly a point fits a line: 0 if it lies on it, rising to about 1 for a point that is off by the factor
/// `agreement` or more.
double disagreement(const CurvePoint& point, double base, double slope)
{
    const double expected = base + slope * point.load;
    if (expected <= 0)
        return 1;
    // Faults make a run slower, not faster. So a fast outlier counts a little more against a line than a slow one.
    const double outlier = point.ms > expected ? 1 : 1.05;
    const double excess = (std::max(point.ms / expected, expected / point.ms) - 1) / (agreement - 1);
    return excess >= 1 ? outlier : excess * excess;
}

template <class T>
std::vector<T> thinned(const std::vector<T>& all, size_t most)
{
    std::vector<T> some;
    for (size_t index = 0; index < std::min(most, all.size()); ++index)
        some.push_back(all[index * all.size() / std::min(most, all.size())]);
    return some;
}

struct RowLine {
    double base = 0;
    double cost = HUGE_VAL;
};

/// The best line of that slope through one of the row's points.
RowLine bestLine(const std::vector<CurvePoint>& row, double slope)
{
    RowLine best;
    for (const CurvePoint& through : thinned(row, 8)) {
        RowLine line{through.ms - slope * through.load, 0};
        // Clamps the intercept, so that the line stays above zero at the row's smallest load.
        line.base = std::max(line.base, -slope * row.front().load / 2);
        for (const CurvePoint& point : row)
            line.cost += disagreement(point, line.base, slope);
        best = line.cost < best.cost ? line : best;
    }
    return best;
}

} // namespace

std::optional<SharedCurve> SharedCurve::fit(const std::vector<CurvePoint>& points, CurveUncertainty uncertainty)
{
    SharedCurve curve;
    curve.m_uncertainty = uncertainty;
    curve.m_loads = {HUGE_VAL, 0};
    for (const CurvePoint& point : points) {
        Centre& centre = curve.m_centres[point.row];
        centre.weight += weightOf(point);
        centre.load += (point.load - centre.load) * weightOf(point) / centre.weight;
        centre.ms += (point.ms - centre.ms) * weightOf(point) / centre.weight;
        curve.m_loads = {std::min(curve.m_loads.low, point.load), std::max(curve.m_loads.high, point.load)};
    }
    double product = 0;
    for (const CurvePoint& point : points) {
        const Centre& centre = curve.m_centres[point.row];
        curve.m_spread += weightOf(point) * std::pow(point.load - centre.load, 2);
        product += weightOf(point) * (point.load - centre.load) * (point.ms - centre.ms);
    }
    const auto freedom = static_cast<double>(std::ssize(points) - std::ssize(curve.m_centres) - 1);
    if (freedom < 1 || !(curve.m_spread > 0) || curve.m_loads.high < 2 * curve.m_loads.low)
        return std::nullopt;
    curve.m_slope = std::max(0.0, product / curve.m_spread);
    double squares = 0;
    for (const CurvePoint& point : points)
        squares += weightOf(point) * std::pow(point.ms - *curve.baseOf(point.row) - curve.m_slope * point.load, 2);
    // A few points can lie on a line by luck, so their scatter is blended with the assumed one, which weighs as much as
    // four points.
    constexpr double priorFreedom = 4;
    const double scatter =
        std::sqrt((squares + priorFreedom * uncertainty.scatter * uncertainty.scatter) / (freedom + priorFreedom));
    curve.m_margin = studentQuantile(0.975, freedom + priorFreedom) * scatter;
    return curve;
}

std::optional<double> SharedCurve::baseOf(int row) const
{
    const auto found = m_centres.find(row);
    return found == m_centres.end() ? std::nullopt : std::optional(found->second.ms - m_slope * found->second.load);
}

std::optional<Estimate> SharedCurve::at(int row, double load) const
{
    const auto base = baseOf(row);
    if (!base)
        return std::nullopt;
    const Centre& centre = m_centres.at(row);
    return ranged(*base + m_slope * load, load, centre.load, m_margin * m_margin / centre.weight);
}

std::optional<Estimate> SharedCurve::at(double base, double baseUncertainty, double load) const
{
    return ranged(base + m_slope * load, load, m_loads.low, baseUncertainty * baseUncertainty);
}

std::optional<Estimate> SharedCurve::ranged(double ms, double load, double centreLoad, double variance) const
{
    if (!(ms > 0))
        return std::nullopt;
    variance += m_margin * m_margin * (ms * ms + std::pow(load - centreLoad, 2) / m_spread);
    variance += std::pow(m_uncertainty.beyond * m_slope * std::max(0.0, load - m_loads.high), 2);
    // The range widens below the smallest measured load, where fixed costs that the line does not model matter more.
    variance +=
        std::pow(m_uncertainty.scatter * 5 * ms * std::log2(std::max(1.0, m_loads.low / std::max(load, 1.0))), 2);
    const double factor = 1 + std::sqrt(variance) / ms;
    constexpr double widestFactor = 3;
    return factor <= widestFactor ? std::optional(Estimate{ms, Interval{ms / factor, ms * factor}}) : std::nullopt;
}

std::vector<bool> agreeingPoints(const std::vector<CurvePoint>& points)
{
    std::map<int, std::vector<CurvePoint>> rows;
    for (const CurvePoint& point : points)
        rows[point.row].push_back(point);
    std::vector<double> slopes;
    for (const auto& entry : rows) {
        const std::vector<CurvePoint> some = thinned(entry.second, 8);
        for (const CurvePoint& from : some) {
            for (const CurvePoint& to : some) {
                if (to.load > from.load && to.ms > from.ms)
                    slopes.push_back((to.ms - from.ms) / (to.load - from.load));
            }
        }
    }
    slopes.push_back(0);
    std::sort(slopes.begin(), slopes.end());
    double slope = 0;
    double least = HUGE_VAL;
    for (const double candidate : thinned(slopes, 30)) {
        double cost = 0;
        for (const auto& entry : rows)
            cost += bestLine(entry.second, candidate).cost;
        if (cost < least)
            std::tie(slope, least) = std::pair(candidate, cost);
    }
    std::map<int, double> bases;
    for (const auto& entry : rows)
        bases[entry.first] = bestLine(entry.second, slope).base;
    std::vector<bool> agreeing;
    for (const CurvePoint& point : points)
        agreeing.push_back(disagreement(point, bases[point.row], slope) < 1);
    return agreeing;
}

} // namespace twinbench
