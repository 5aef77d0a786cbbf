#pragma once

#include "models/display/table.h"
#include "models/import/import.h"

namespace twinbench {

/// The first cells of an import, as the session would show them. Columns that say nothing are left out.
Table previewOf(const Import& imported);

} // namespace twinbench
