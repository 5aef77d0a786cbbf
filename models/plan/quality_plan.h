#pragma once

// What follows from a plan that scores quality.

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

namespace limits {
constexpr int minPositions = 10;
/// Over all the tiers of a row. So many distributions fit into the cache that holds them for the other rows.
constexpr int maxPositions = 60'000;
/// The built-in starts fill a context up to this length. A longer one needs the analyst's own text.
constexpr int deepestWithoutText = 1024;
} // namespace limits

/// It divides evenly into passages of the built-in text and of a file.
constexpr int usualPositions = 1020;

/// Otherwise the built-in text is scored. A search for settings always takes that, since it costs far less.
bool scoresOwnText(const Plan& plan);

/// The row's ticked tiers that there is text for. If all are too deep for the built-in text, its deepest stands in.
QList<int> scoredTiersOf(const Plan& plan, const RowSpec& row);

/// Whether some ticked tier goes unscored for want of the analyst's own text.
bool lacksTextForDepth(const Plan& plan);

int passageCount(const Plan& plan, int tier);

/// The positions to score in one passage, which counts from 1. Those of a tier add up to the plan's.
int positionsInPassage(const Plan& plan, int tier, int passage);

/// The part of `checkPlan` that is about quality.
Result<> checkQuality(const Plan& plan);

} // namespace twinbench
