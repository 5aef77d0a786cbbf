#pragma once

#include "models/predict/predictor.h"

namespace twinbench {

/// From the row's own curve: between its points, or on along the course that its deepest ones were on. Empty for a
/// figure that the curve has too few points of.
Prediction predictFromCurve(const PassCurve& curve, int context);

} // namespace twinbench
