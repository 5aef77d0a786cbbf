#pragma once

// Heavy: include it from source files only.

#include "models/common/json.h"

#include <functional>

namespace twinbench {

/// Visits the JSON objects in a text, whether they stand one a line, in an array that may never close, or between
/// lines of other output. One that is damaged or cut off is visited as null.
void forEachJsonObject(const QString& text,
                       const std::function<void(const Json& object, int firstLine, int lastLine)>& visit);

/// The number at a path, as a table's cell. Empty unless it is above zero.
QString cellAt(const Json& json, std::string_view path);
QString cellOf(std::optional<double> number);

} // namespace twinbench
