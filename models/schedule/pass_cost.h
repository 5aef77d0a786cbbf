#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// What a row's remaining passes will take. A pass costs its deepest prefill, and not one for each tier.
class PassCost {
public:
    /// By rising tier. `ttftMs` is that of an ordinary trial there.
    void addTier(int passesLeft, double ttftMs);
    /// `climbedMs` is how far the pass that is under way has come.
    double seconds(double climbedMs = 0) const;

private:
    std::vector<std::pair<int, double>> m_tiers;
};

/// The prefill time behind the row's pass that is under way. 0 between passes.
double climbedMsOf(const RowResult& row);

/// Whether the row's server has been found not to keep a prompt, so that each tier costs an ordinary trial.
bool hasFallenBack(const RowResult& row);

/// The same grid from one pass for each row and launch. None for a plan that asks something else than the speed of
/// single new prompts by context.
std::optional<Plan> asOnePass(Plan plan);

/// Whether to offer one pass in place of a sweep that would take this long.
bool isWorthOnePass(const Plan& plan, double seconds);

} // namespace twinbench
