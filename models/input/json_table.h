#pragma once

#include "models/input/raw_table.h"

#include <optional>

namespace twinbench {

/// The JSON objects in a text as one table. An object that wraps a list of objects gives a row for each, with its own
/// fields added. Nested names are joined by "_", and a list of numbers by spaces. None if no line begins an object.
std::optional<RawTable> jsonTable(const QString& text);

} // namespace twinbench
