#pragma once

#include "models/import/table_layout.h"

namespace twinbench {

// People lay tables out for the eye. These turn such a table into one with a whole line for each result.

/// "4K" or "4096", as a grid with a column for each tier heads them.
bool isTierHeading(const QString& name);

/// Adds a row of units below the header to the names, where that settles what a column holds. `roles` are those that
/// were chosen, whose columns keep their names. Any other unit of time or speed goes into the column's cells.
void mergeUnitsRow(RawTable& table, const QMap<QString, ColumnRole>& roles);

/// Makes two columns of one such as "PP/TG (t/s)", whose cells are like "810 / 50.1".
void splitPairedColumns(RawTable& table, const QMap<QString, ColumnRole>& roles);

/// Leaves out the rows with too many cells, or too few to tell which figure stands in which column.
void dropRaggedRows(RawTable& table, ImportDraft& draft);

/// Turns columns such as "pp512" and "Decode @ 32K" into a row for each context, under the names of their roles.
void stackLengthColumns(RawTable& table, QMap<QString, ColumnRole>& roles, ImportDraft& draft);

/// Turns a grid with a column for each tier into a row for each cell, under "context" and "value".
void unpivotGrid(RawTable& table);

/// A spreadsheet saves a merged cell in its first row only, so names that are blank at the start of a row are taken
/// from the row above. Returns whether there were any.
bool fillMergedCells(RawTable& table, const TableLayout& layout);

} // namespace twinbench
