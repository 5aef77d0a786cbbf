#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// The likely cause of the slower side's deficit, told from which metrics and tiers are slow, and what to check next.
/// None if no known pattern fits.
std::optional<PatternHint> patternHint(const SessionComparison& comparison);

} // namespace twinbench
