#pragma once

#include "models/import/table_layout.h"

namespace twinbench {

// People lay tables out for the eye. These turn such a table into one with a whole line for each result.

/// "4K" or "4096", as a grid with a column for each tier heads them.
bool isTierHeading(const QString& name);

/// Turns a grid with a column for each tier into a row for each cell, under "context" and "value".
void unpivotGrid(RawTable& table);

/// A spreadsheet saves a merged cell in its first row only, so names that are blank at the start of a row are taken
/// from the row above. Returns whether there were any.
bool fillMergedCells(RawTable& table, const TableLayout& layout);

} // namespace twinbench
