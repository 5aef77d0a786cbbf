#pragma once

#include "models/common/statistics.h"

#include <map>

namespace twinbench {

/// The time of one token against the load that its context puts on it.
struct CurvePoint {
    int row = 0;
    double load = 0;
    double ms = 0;
    /// Below 1 for a point that says less about long contexts.
    double trust = 1;
};

/// How far a curve is to be doubted, as shares of a time.
struct CurveDoubt {
    /// The scatter to assume until the points show their own.
    double scatter = 0;
    /// Of the time that the context adds beyond the largest point.
    double beyond = 0;
};

/// Parallel lines, one a row: time = the row's base + slope × load. Least squares on relative errors.
class SharedCurve {
public:
    /// None unless the loads span a factor of two and there is a point more than there are terms.
    static std::optional<SharedCurve> fit(const std::vector<CurvePoint>& points, CurveDoubt doubt);

    double slope() const { return m_slope; }
    /// A row's time without any context. None for a row without a point.
    std::optional<double> baseOf(int row) const;
    /// In milliseconds, with a range. None where the range would be too wide to say anything.
    std::optional<Estimate> at(int row, double load) const;
    /// For a row without a point, whose base is estimated to within `baseDoubt` milliseconds.
    std::optional<Estimate> at(double base, double baseDoubt, double load) const;

private:
    struct Centre {
        double weight = 0;
        double load = 0;
        double ms = 0;
    };

    std::optional<Estimate> ranged(double ms, double load, double centreLoad, double variance) const;

    std::map<int, Centre> m_centres;
    Interval m_loads;
    CurveDoubt m_doubt;
    double m_slope = 0;
    double m_spread = 0;
    /// Student's t × the relative scatter.
    double m_reach = 0;
};

/// For each point, whether it lies near the curve that most points agree on. Outliers cannot pull that curve.
std::vector<bool> agreeingPoints(const std::vector<CurvePoint>& points);

} // namespace twinbench
