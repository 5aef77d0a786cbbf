#pragma once

#include "models/records/records.h"

namespace twinbench {

/// One line of a session file, with its line end.
QByteArray serializeRecord(Record record);

/// None if the line is damaged. A record that only a later release understands is an `UnknownRecord`.
std::optional<Record> parseRecord(QByteArrayView line);

} // namespace twinbench
