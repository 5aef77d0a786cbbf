#pragma once

#include "models/display/chart_spec.h"
#include "models/display/table.h"
#include "models/session/warm_ups.h"

namespace twinbench {

// `warmUps` are in order of time.

/// The latest warm-up of each machine and model. Those that were slow come first, and then the newest.
QList<WarmUp> latestWarmUps(const QList<WarmUp>& warmUps);

/// A line for each of `latest`, with its usual speed.
Table warmUpTable(const QList<WarmUp>& latest, const QList<WarmUp>& warmUps);

/// The warm-ups of the model of `chosen`, with a line for each machine.
ChartSpec warmUpChart(const WarmUp& chosen, const QList<WarmUp>& warmUps);

} // namespace twinbench
