#pragma once

#include "models/views/model_rows.h"

namespace twinbench {

// The answers that set one row of a model against another. Each gives nothing where the rows do not allow it.

/// What the smaller quants buy, and where that ends.
QStringList quantContrasts(const ModelRows& model, CellKind kind);

/// How rows of one quant differ by setup, server or machine. Failing those, rows that differ in several ways at once.
QStringList setupContrasts(const ModelRows& model, CellKind kind);

/// The fastest row against the slowest, whatever they differ in.
QStringList widestContrast(const ModelRows& model, CellKind kind, Metric metric);

/// How the rows differ in prefill or in the wait. That quants hardly do is worth saying too.
QStringList promptContrasts(const ModelRows& model, CellKind kind, Metric metric);

/// The fastest of these rows against the slowest, where each is of another model.
QStringList modelContrast(const RowFamily& rows, CellKind kind, Metric metric);

} // namespace twinbench
