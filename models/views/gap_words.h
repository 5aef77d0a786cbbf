#pragma once

// The one spelling of a ratio. A gap under 1.5× is a percentage of a's speed, and a larger one a multiple. `multiple`
// is b's speed as a multiple of a's.

#include "models/common/statistics.h"

#include <QString>

namespace twinbench {

/// "9%" or "3.4×", whichever way it goes.
QString gapSize(double multiple);

/// "+4%" or "0.55×", which claim no direction in words.
QString signedGap(double multiple);

/// "−4 to +12%", or "0.55 to 1.2× the speed".
QString signedRange(const Interval& range, const QString& quantity);

/// "9% faster (6 to 12%)" or "3.4× slower". A multiple has its interval only where that is wide, or if asked.
QString gapWithInterval(double multiple, const std::optional<Interval>& range, const QString& direction,
                        bool alwaysStatesRange = false);

} // namespace twinbench
