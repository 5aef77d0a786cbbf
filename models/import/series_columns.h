#pragma once

#include "models/import/draft/table_caption.h"

#include <QMap>

namespace twinbench {

// A post sets the things that it compares side by side, a column for each. These stack such columns, so that a line
// holds one result, and put what headed them into a column of its own: "heading".

/// What the figures in these columns are, by their units or the caption.
std::optional<ColumnRole> roleOfBareFigures(const RawTable& table, const QList<int>& columns,
                                            const TableCaption& caption);

/// Stacks columns such as "Q4" and "Q8", or "Fast prefill", "Fast TTFT", "Slow prefill" and "Slow TTFT". It leaves a
/// table alone that has a speed under a known name. `roles` are those chosen by hand, and gains those of the new
/// columns.
void stackSeriesColumns(RawTable& table, const TableCaption& caption, QMap<QString, ColumnRole>& roles);

/// Where a column says what each row's one figure is, such as "pp512" or "decode", gives each kind a column.
void spreadTestRows(RawTable& table, const QMap<QString, ColumnRole>& roles);

/// Stacks a table whose rows are named like "TPS @ 32K".
void stackFigureRows(RawTable& table, QMap<QString, ColumnRole>& roles);

} // namespace twinbench
