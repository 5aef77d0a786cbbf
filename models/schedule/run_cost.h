#pragma once

#include "models/predict/predictor.h"
#include "models/session/shared_session.h"

namespace twinbench {

/// What one round of a cell takes by a prediction for its tier, without any load. None if the prediction lacks TTFT.
std::optional<double> predictedRoundSeconds(const Prediction& predicted, const CellKey& cell, int outputTokens);

/// What it took, the last time, to start the row's server, load its model and warm it up. None before that.
std::optional<double> loadSecondsOf(const RowResult& row);

/// The launches of the row that have not begun. `row` may be empty.
int loadsLeftOf(const Plan& plan, const RowSpec& spec, const RowResult& row);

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
    /// Of the cells that have a prediction, and of the loads whose time is known.
    double seconds = 0;
    int predictedCells = 0;
    int unknownCells = 0;
    QList<CostlyCell> costly;
    /// Each launch loads its model, and so does the closing check.
    int loads = 0;
    int unknownLoads = 0;
    bool hasSeveralLaunches = false;

    /// "~12 min to run", with what it leaves out. Empty if nothing is predicted.
    QString summary() const;
};

/// What the plan's remaining trials will take. `own` is the session that they go into, or an empty one; what it cannot
/// predict is asked of the `earlier` ones, in order. Cells that `max_ttft_s` will skip cost nothing.
RunCost costOfRun(const Plan& plan, const Session& own, const QList<SharedSession>& earlier);

/// What the plan would take as one pass. None unless that is worth offering in place of a run of so many seconds.
std::optional<double> secondsAsOnePass(const Plan& plan, double seconds, const Session& own,
                                       const QList<SharedSession>& earlier);

} // namespace twinbench
