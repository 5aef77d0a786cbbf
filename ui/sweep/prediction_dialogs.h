#pragma once

#include "models/predict/requirement.h"
#include "models/schedule/run_cost.h"

#include <functional>

class QWidget;

namespace twinbench {

// None of these blocks, and none calls back if the analyst cancels.

/// `done` gets no requirement if the analyst chooses Show All Rows.
void askForRequirement(QWidget* parent, const SpeedRequirement& shown, bool isInForce,
                       std::function<void(std::optional<SpeedRequirement>)> done);

void askForPredictedTiers(QWidget* parent, const QList<int>& now, std::function<void(QList<int>)> done);

/// Lists the cells that are predicted to take over ten minutes a trial, to keep or drop together.
void askAboutCostlyCells(QWidget* parent, const RunCost& cost, std::function<void(bool keep)> done);

} // namespace twinbench
