#pragma once

#include "models/analysis/row_result.h"
#include "models/display/bar_spec.h"

namespace twinbench {

/// Where the time of some turns went.
class TurnParts {
public:
    void add(const TurnResult& turn);
    /// Sets the bar's parts, scaled to its value, and lists them in its tooltip.
    void splitUp(Bar& bar) const;
    double totalMs() const { return m_neededMs + m_wastedMs + m_unprovenMs + m_queuedMs + m_decodeMs; }
    double wastedMs() const { return m_wastedMs; }

private:
    double m_neededMs = 0;
    double m_wastedMs = 0;
    double m_unprovenMs = 0;
    double m_queuedMs = 0;
    double m_decodeMs = 0;
};

} // namespace twinbench
