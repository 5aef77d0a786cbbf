#pragma once

#include "models/session/session.h"

namespace twinbench {

/// The share of positions at which a quant is usually asked to pick the reference's token.
constexpr double wantedAgreement = 0.95;

/// The reference as briefly as tells it from `row`: its quant, and whatever else the two differ in.
QString referenceName(const Session& session, const RowResult& row, const Agreement& agreement);

/// "94.1%".
QString agreementText(double share);
/// "94.1% (92.0 to 95.7%)".
QString agreementText(const Estimate& share);
/// "0.0528", or "≥0.0269".
QString divergenceText(const Agreement& agreement);

/// What the figures are not, and that the reference is a quant itself if it is.
QString closenessSentence(const Session& session, const RowResult& row, const Agreement& agreement);

/// The kinds of text that the cell has passages of.
std::vector<std::pair<TextKind, Agreement>> agreementByKind(const CellResult& cell);

/// What the row needs at that cell's tier: the peak where it was measured, else its weights. Empty if neither is known.
QString memoryWords(const RowResult& row, const CellResult& cell);

} // namespace twinbench
