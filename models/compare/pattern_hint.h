#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// What the shape of the slower side's deficit points to, and what to check next. None without a known shape.
std::optional<PatternHint> patternHint(const SessionComparison& comparison);

} // namespace twinbench
