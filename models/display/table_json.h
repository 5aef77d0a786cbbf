#pragma once

// Heavy: include it from source files only.

#include "models/common/json.h"
#include "models/display/table.h"

namespace twinbench {

/// Text, a whole number, a figure, or null for unknown.
Json valueJson(const Value& value);

/// The names of a table's columns as keys. A name that repeats gets underscores, so that no value is lost.
QStringList jsonKeysOf(const Table& table);

/// An array with an object for each row, for a table inside a larger document. `TableWriter` writes one on its own.
Json tableJson(const Table& table);

} // namespace twinbench
