#pragma once

#include "app/platform/monotonic_clock.h"
#include "models/schedule/forecast.h"

namespace twinbench {

/// The work that a running sweep has left, for asking after every round. Forecasting the time refits every row, which
/// in a large plan of quick trials would cost more than measuring, so a forecast is reused while it is fresh.
class WorkLeftEstimator {
public:
    WorkLeft of(const Session& session)
    {
        // A forecast is kept for this many times as long as it took to make.
        constexpr qint64 lifetimes = 200;
        const qint64 beganUs = monotonicUs();
        if (beganUs >= m_staleAtUs) {
            m_seconds = secondsLeftIn(session);
            m_staleAtUs = beganUs + lifetimes * (monotonicUs() - beganUs);
        }
        return {roundsOf(session), m_seconds};
    }

private:
    std::optional<double> m_seconds;
    qint64 m_staleAtUs = 0;
};

} // namespace twinbench
