#pragma once

#include "models/analysis/row_result.h"
#include "models/analysis/shared_curve.h"

namespace twinbench {

/// Rows that differ only in quant, and so share the cost of a context.
using RowFamily = std::vector<const RowResult*>;

/// The same for the rows of one family.
QString familyKey(const RowSpec& spec, const ModelLabel& label);

CurveUncertainty uncertaintyOf(Phase phase);

/// The architecture, from whichever row knows it.
ModelShape familyShape(const RowFamily& family);

/// The tokens that one token attends to: the context in decode, half of it over a prefill, less in sliding layers.
double contextLoad(Phase phase, const ModelShape& shape, int context);

/// Only unseen prompts of one stream lie on the curve, whether they were sent whole or in a pass.
bool isCurveCell(const CellKey& key);

/// Milliseconds a token. None if the cell lacks the figure.
std::optional<double> tokenMs(Phase phase, const CellResult& cell);

struct FamilyPoints {
    /// A point's row is its place in the family.
    std::vector<CurvePoint> points;
    std::vector<const CellResult*> cells;
};

/// Without the cells that are marked `off-curve`.
FamilyPoints pointsOf(const RowFamily& family, Phase phase);

/// The bits for each weight that a quant's name implies, its scale factors included: 4.5 for "Q4_K_M" or "4bit".
std::optional<double> bitsPerWeight(const QString& quant);

/// The size of each row's weights, for comparing them: in bytes if every row's is known, else in bits for each weight.
std::vector<std::optional<double>> weightSizes(const RowFamily& rows);

} // namespace twinbench
