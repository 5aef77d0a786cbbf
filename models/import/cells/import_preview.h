#pragma once

#include "models/import/import.h"
#include "models/tables/table.h"

namespace twinbench {

/// The first cells of an import, as the session would show them. Columns that say nothing are left out.
Table previewOf(const Import& imported);

} // namespace twinbench
