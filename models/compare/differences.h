#pragma once

#include "models/compare/comparison.h"

namespace twinbench {

/// The machines' differences, then those of the paired rows. One that several rows share is listed once.
QList<SideDifference> differencesBetween(const CompareSide& a, const CompareSide& b, const QList<ComparedRow>& rows);

/// Where two servers' reports of a row differ: label, size, digest, server and version.
QList<SideDifference> serverDifferences(const ServerRecord& a, const ServerRecord& b);

/// By quant, size or digest, as far as they are known.
bool haveDifferentWeights(const RowResult& a, const RowResult& b);
/// The same weights with the same setup, so that quality against one is quality against the other.
bool isSameReference(const RowResult& a, const RowResult& b);

} // namespace twinbench
