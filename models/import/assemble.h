#pragma once

#include "models/import/import.h"

namespace twinbench {

/// Sorts the results into rows, so that nothing is pooled that differs in a setting, and fills in the import.
void assembleSession(ImportDraft draft, const ImportOptions& options, Import& into);

} // namespace twinbench
