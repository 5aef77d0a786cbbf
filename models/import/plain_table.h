#pragma once

#include "models/import/import.h"
#include "models/input/raw_table.h"

namespace twinbench {

/// Reads a table by the names of its columns; Twinbench's own CSV is one. Adds to `columns` those that it lacks.
Result<> readPlainTable(RawTable& table, const ImportOptions& options, ImportDraft& draft,
                        QList<ImportColumn>& columns);

} // namespace twinbench
