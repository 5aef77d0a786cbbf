#pragma once

#include "models/display/table.h"
#include "models/predict/requirement.h"

namespace twinbench {

/// The public table of predictions: a line for each row and context. A line holds the fit's figures, also where the
/// cell was measured; they are empty where there are too few points. A requirement adds the column `meets`, and is
/// judged at each line's context.
Table predictionTable(const Session& session, const QList<int>& contexts,
                      const std::optional<SpeedRequirement>& requirement = {});

/// The same for a terminal, with what was measured beside it, the cells that are off the curve and the explanations.
QString predictionReport(const Session& session, const QList<int>& contexts,
                         const std::optional<SpeedRequirement>& requirement = {});

} // namespace twinbench
