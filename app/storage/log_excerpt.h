#pragma once

#include "models/common/result.h"
#include "models/logs/views/log_line_range.h"

#include <atomic>

namespace twinbench {

/// The lines of a range and a few around them, from the file that `source` was read from, also if it has been rotated
/// since.
Result<LogExcerpt> readLogExcerpt(const QString& path, const LogSource& source, const LogLineRange& range,
                                  const std::atomic_bool& cancelled);

} // namespace twinbench
