#pragma once

#include "models/predict/predictor.h"

namespace twinbench {

/// Why a cell is as fast as it is, a sentence each, as far as the architecture and the fit tell: the bandwidth and
/// TFLOP/s that it achieves beside the hardware check's, and the share of the KV cache. An unmeasured cell is explained
/// by its prediction, marked "~".
QStringList explainCell(const Session& session, const Predictor& predictor, const RowResult& row, int context);

/// What the row gains over the largest quant of its family, and where its lead over the next one ends. Empty for the
/// largest. The comparison runs from the smallest measured tier to `longest`.
QString explainQuant(const Predictor& predictor, const RowResult& row, int longest);

} // namespace twinbench
