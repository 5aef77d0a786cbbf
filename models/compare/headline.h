#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// The pooled speeds that a headline always names: those of the first mode that both sides measured.
std::vector<const PooledRatio*> leadingRatios(const SessionComparison& comparison);

/// The speed that the answer names first. Null if none was compared.
const PooledRatio* ratioInFocus(const SessionComparison& comparison);

/// `same` only if every leading ratio is `same` no speed differs and b has all that a has. If b is faster in some cells
/// and slower in others, `unresolved`.
RatioVerdict overallVerdict(const SessionComparison& comparison);

/// See `SessionComparison::answer`.
QString answerOf(const SessionComparison& comparison);

/// "Other programs were using the CPU on studio-b, in 47 of 48 cells.", for each kind of disturbance.
QStringList disturbanceSentences(const SessionComparison& comparison);

/// See `SessionComparison::headline`.
QString headlineOf(const SessionComparison& comparison);

/// The tier that splits these cells: all from it upward differ, and none below it does. None if there is no such split.
std::optional<int> differsFromTier(const std::vector<const CellRatio*>& cells);

} // namespace twinbench
