#pragma once

// What a figure has to mind when its readings are of quality.

#include "models/figures/readings.h"

namespace twinbench {

/// A divergence grows with the number of alternatives that it counts, so rows that differ in that number are all shown
/// at the one that they have in common.
void equaliseAlternatives(FigureReadings& readings, const Figure& figure);

/// Whether the reading's quality is that of its reference, as far as the noise floor lets one tell.
bool isWithinNoise(const FigureReading& reading);

/// The cells that cannot be set beside most others of their model and tier. See `scoredApart`.
std::set<const CellResult*> cellsScoredApart(const FigureReadings& readings);

/// For a footer: what the figures of quality rest on, and what they do not say. Nothing if there are none.
QStringList qualitySentences(const FigureReadings& readings);

} // namespace twinbench
