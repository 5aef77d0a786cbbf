#pragma once

namespace twinbench {

class PageHost;

/// Adds to the Sweep page: the cost of a run and the question about slow cells, predicted tiers, the filter of rows,
/// and the offers to run a skipped cell anyway and to measure off-curve cells again.
void addPredictions(PageHost& host);

} // namespace twinbench
