#pragma once

#include "models/analysis/metrics.h"
#include "models/display/chart_spec.h"
#include "models/predict/predictor.h"

namespace twinbench {

/// None for a figure that is not predicted.
std::optional<Estimate> figureOf(const Prediction& predicted, Metric figure);

/// The points of a line from the row's last measured point through those of the ascending tiers that it lacks. Empty if
/// none of them can be predicted.
std::vector<ChartPoint> predictedLine(const Predictor& predictor, const RowResult& row, Metric figure,
                                      const QList<int>& tiers);

/// "Decode ~8.51 (7.32 to 9.90) tok/s", and so on for each figure, then what they rest on.
QStringList predictionSentences(const Prediction& predicted);

} // namespace twinbench
