#pragma once

#include "models/common/statistics.h"

#include <map>

namespace twinbench {

/// One measured cell: the time that a token takes, and the `contextLoad` at which it was measured.
struct CurvePoint {
    int row = 0;
    double load = 0;
    double ms = 0;
    /// Below 1 for a point that says less about long contexts.
    double trust = 1;
};

/// The uncertainty that is assumed of a curve. Both parts are relative: 0.25 is 25%.
struct CurveUncertainty {
    /// The scatter to assume until the points show their own.
    double scatter = 0;
    /// For extrapolation: the uncertainty of the time that is added beyond the largest measured load.
    double beyond = 0;
};

/// Parallel lines, one a row: time = the row's base + slope × load. Least squares on relative errors.
class SharedCurve {
public:
    /// None unless the loads span a factor of two and there are more points than fitted parameters.
    static std::optional<SharedCurve> fit(const std::vector<CurvePoint>& points, CurveUncertainty uncertainty);

    double slope() const { return m_slope; }
    /// A row's time without any context. None for a row without a point.
    std::optional<double> baseOf(int row) const;
    /// In milliseconds, with a range. None where the range would be too wide to say anything.
    std::optional<Estimate> at(int row, double load) const;
    /// For a row without a point, whose base is estimated to within `baseUncertainty` milliseconds.
    std::optional<Estimate> at(double base, double baseUncertainty, double load) const;

private:
    struct Centre {
        double weight = 0;
        double load = 0;
        double ms = 0;
    };

    std::optional<Estimate> ranged(double ms, double load, double centreLoad, double variance) const;

    std::map<int, Centre> m_centres;
    Interval m_loads;
    CurveUncertainty m_uncertainty;
    double m_slope = 0;
    double m_spread = 0;
    /// Student's t × the relative scatter.
    double m_margin = 0;
};

/// For each point, whether it lies near the curve that most points agree on. Outliers cannot pull that curve.
std::vector<bool> agreeingPoints(const std::vector<CurvePoint>& points);

} // namespace twinbench
