#pragma once

#include "models/analysis/metrics.h"

namespace twinbench {

/// A cell's figure for a grid or a label: "31.2", or a time with its unit, "5.10 min"; a dash if it has none. An
/// imported figure keeps the digits that its source printed, and gains none: "9.8", "152 s".
QString figureText(const CellResult& cell, Metric metric);

/// The same, always with its unit: "31.2 tok/s".
QString figureTextWithUnit(const CellResult& cell, Metric metric);

/// Its 95% interval in little room: "30.9–31.6" or "2.91–3.09 s". Empty if it has none.
QString intervalText(const CellResult& cell, Metric metric);

/// Two figures as a range, with a unit that they share given once.
QString rangeText(const QString& low, const QString& high);

/// A ratio of two figures for a sentence or a label: "1.08×", "4.6×", "1,800×".
QString timesAsText(double ratio);

/// A figure of quality in its metric's unit, without that unit: "94.1", or "≥0.0269" for a divergence that is a lower
/// bound.
QString qualityText(Metric metric, double value, bool isLowerBound);

} // namespace twinbench
