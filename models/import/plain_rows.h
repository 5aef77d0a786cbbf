#pragma once

#include "models/import/table_layout.h"

namespace twinbench {

/// Reads each row of a plain table into a result. The draft gets their subjects, and the rows that were left out.
std::vector<ImportedResult> readPlainRows(const RawTable& table, const TableLayout& layout, const TableMeaning& meaning,
                                          QChar decimalMark, ImportDraft& draft);

} // namespace twinbench
