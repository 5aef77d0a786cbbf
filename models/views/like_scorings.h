#pragma once

// Passages differ more than quants do, so two means of quality compare only if they are over the same ones.

#include "models/analysis/row_result.h"

#include <set>

namespace twinbench {

/// A cell that has an agreement.
struct ScoredCell {
    const CellResult* cell = nullptr;
    /// Only its identity counts, so one row must stand for the same reference in several sessions.
    const RowResult* reference = nullptr;
};

/// Sorts the cells into groups that were scored on the same passages against the same reference, and returns those
/// outside the main group. That is the one with the most passages, then the deepest, then the largest. A reference's
/// own cell is never returned.
std::set<const CellResult*> scoredApart(const std::vector<ScoredCell>& cells);

} // namespace twinbench
