#pragma once

#include "models/plan/plan.h"

namespace twinbench {

/// A plan with the steps that led to it, for undo and redo.
class PlanHistory {
public:
    struct Step {
        Plan plan;
        /// Some of it was read from a file, so someone else may have written its commands, and they need approval.
        bool fromFile = false;
        /// The edit that made it, such as "Add Tiers".
        QString label;
    };

    PlanHistory() = default;
    explicit PlanHistory(Step first) : m_steps{std::move(first)} {}

    const Step& now() const { return m_steps[m_place]; }
    /// Each is empty when there is no such step.
    QString undoLabel() const { return m_place > 0 ? now().label : QString(); }
    QString redoLabel() const { return m_steps.value(m_place + 1).label; }

    void push(Step step)
    {
        constexpr int mostSteps = 200;
        m_steps.resize(m_place + 1);
        m_steps << std::move(step);
        if (m_steps.size() > mostSteps)
            m_steps.removeFirst();
        m_place = m_steps.size() - 1;
    }

    void undo() { m_place = std::max<qsizetype>(m_place - 1, 0); }
    void redo() { m_place = std::min(m_place + 1, m_steps.size() - 1); }

private:
    QList<Step> m_steps{Step()};
    qsizetype m_place = 0;
};

} // namespace twinbench
