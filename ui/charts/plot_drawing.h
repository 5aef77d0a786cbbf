#pragma once

#include "models/display/chart_spec.h"
#include "ui/common/theme.h"

class QCustomPlot;

namespace twinbench {

/// Replaces what a plot holds. Ranges stay as they are. Series not named `emphasised` fade, unless it is empty.
void fillPlot(QCustomPlot& plot, const ChartSpec& spec, const Theme& theme, const QString& emphasised);

} // namespace twinbench
