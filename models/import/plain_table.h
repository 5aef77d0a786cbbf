#pragma once

#include "models/import/draft/tool_reader.h"
#include "models/import/import.h"

namespace twinbench {

/// Reads a table by the names of its columns, and by what else is known of it; Twinbench's own CSV is one. Adds to
/// `columns` those that it lacks.
Result<> readPlainTable(RawTable& table, const TableMeaning& meaning, const ImportOptions& options, ImportDraft& draft,
                        QList<ImportColumn>& columns);

} // namespace twinbench
