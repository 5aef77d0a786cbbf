#pragma once

#include "models/import/import.h"

namespace twinbench {

/// Writes the records of an import as a session, all or nothing. Refuses a file that a run is writing.
Result<> saveImport(std::vector<RecordBody> records, const QString& path);

} // namespace twinbench
