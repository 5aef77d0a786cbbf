#pragma once

// What the answers take from a row's passes, beyond its cells.

#include "models/views/model_rows.h"

namespace twinbench {

/// A pass that is under way, or was cut short, has come further than its last tier.
std::vector<const CellResult*> withDeepestPoint(std::vector<const CellResult*> cells, const RowResult& row,
                                                Metric metric);

/// Two single figures must lie far apart to show a change. A curve that slows from point to point shows a small one.
bool slowsAllAlong(const RowResult& row, const CellResult& from, const CellResult& to, Metric metric);

/// The cliffs, and how far a pass can be trusted.
QStringList passAnswers(const ModelRows& model);

/// Only the first sentence keeps its opening "In one pass". None does if the server never let a pass climb.
QStringList withPassNamedOnce(QStringList sentences, const ModelRows& model);

} // namespace twinbench
