#pragma once

#include "models/import/draft/draft.h"

namespace twinbench {

struct ImportedRow {
    RowSpec spec;
    const ImportSubject* subject = nullptr;
    std::vector<ImportedResult*> results;
};

/// Sorts the draft's results into the rows of a grid, so that nothing is pooled that differs in a setting or stands
/// under another heading. The rows point into the draft.
std::vector<ImportedRow> importedRowsOf(ImportDraft& draft);

} // namespace twinbench
