#pragma once

#include "models/import/draft/tool_reader.h"

#include <span>

namespace twinbench {

/// One for each file in tools/. A table that none takes is read by the names of its columns.
std::span<const ToolReader> toolReaders();

} // namespace twinbench
