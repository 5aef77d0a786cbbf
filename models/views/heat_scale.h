#pragma once

#include "models/analysis/metrics.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

/// Places values between 0 for the worst and 1 for the best, for the colours of a heat map.
class HeatScale {
public:
    explicit HeatScale(Better better) : m_better(better) {}

    void include(double value)
    {
        if (value > 0) {
            m_least = std::min(m_least, value);
            m_most = std::max(m_most, value);
        }
    }

    /// For a value that was included. None unless it is positive.
    std::optional<double> of(double value) const
    {
        if (!(value > 0))
            return std::nullopt;
        // The scale has a least width, so that values that differ only by noise get nearly the same colour.
        const double span = std::max(std::log(m_most / m_least), std::log(1.5));
        const double offset = std::log(value / std::sqrt(m_least * m_most)) / span;
        return m_better == Better::Higher ? 0.5 + offset : 0.5 - offset;
    }

private:
    Better m_better;
    double m_least = HUGE_VAL;
    double m_most = 0;
};

} // namespace twinbench
