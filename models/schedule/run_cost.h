#pragma once

#include "models/predict/predictor.h"
#include "models/session/shared_session.h"

namespace twinbench {

/// What one round of a cell takes by a prediction for its tier, without any load. None if the prediction lacks TTFT.
std::optional<double> predictedRoundSeconds(const Prediction& predicted, const CellKey& cell, int outputTokens);

/// A row at a tier whose TTFT is predicted to be over ten minutes.
struct CostlyCell {
    QString row;
    QString title;
    int tier = 0;
    double ttftMs = 0;
    /// All its trials that are still to run, in every mode.
    double seconds = 0;
};

struct RunCost {
    /// Of the cells that have a prediction.
    double seconds = 0;
    int predictedCells = 0;
    int unknownCells = 0;
    QList<CostlyCell> costly;

    /// "~12 min to run", with what it leaves out. Empty if nothing is predicted.
    QString summary() const;
};

/// What the plan's remaining trials will take. `own` is the session that they go into, or an empty one; what it cannot
/// predict is asked of the `earlier` ones, in order. Cells that `max_ttft_s` will skip cost nothing.
RunCost costOfRun(const Plan& plan, const Session& own, const QList<SharedSession>& earlier);

} // namespace twinbench
