#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The attempt that a cell's trial is due: none if it is settled, or if the plan does not want that trial.
std::optional<int> dueAttempt(const Plan& plan, const RowSpec& row, const CellResult& cell, int trial);

/// Whether the plan asks for a precision that the cell's TTFT or decode does not have.
bool lacksPrecision(const Plan& plan, const CellResult& cell);

/// The highest trial number that any of the row's cells may reach.
int mostTrials(const Plan& plan, const RowSpec& row);

/// The cells of one tier and concurrency share a prompt, so they are measured together.
struct TierLoad {
    int tier = 0;
    int streams = 1;

    bool operator==(const TierLoad&) const = default;
};

/// The first trial climbs, so that curves appear early. Later ones are shuffled: a long prompt can slow the next.
QList<TierLoad> orderOfTrial(const Plan& plan, const RowSpec& row, int trial, quint64 seed);

} // namespace twinbench
