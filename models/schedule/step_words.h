#pragma once

#include "models/records/progress.h"

namespace twinbench {

/// "Warming up · 4 s", for the steps before the first trial.
QString runningStepText(const QString& activity, double seconds);

/// What is being written; or else what skipping the step would cost; or else why it cannot be skipped.
QString stepDetailText(const Progress& progress);

/// "Warming up: 2.3 s", or "Warming up: skipped after 0.4 s".
QString timedStepText(const TimedStep& step);

/// "Ready after 12.0 s: checking the hardware 9.7 s, warming up 2.3 s." Steps that took no time are left out.
QString preparationText(const QList<TimedStep>& steps);

} // namespace twinbench
