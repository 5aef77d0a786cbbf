#pragma once

#include "models/analysis/metrics.h"

class QComboBox;

namespace twinbench {

/// Lists these metrics after the box's other items, such as "Overview". The choice is kept if it is still on offer,
/// and an open popup survives if the list is unchanged. It emits no signal.
void offerMetrics(QComboBox* choice, const QList<Metric>& metrics);

Metric chosenMetric(const QComboBox* choice);

} // namespace twinbench
