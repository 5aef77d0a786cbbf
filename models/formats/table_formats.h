#pragma once

#include "models/tables/table.h"

namespace twinbench {

/// UTF-8, RFC 4180, a decimal point in any locale. Text that a spreadsheet would run gets a leading apostrophe.
QByteArray toCsv(const Table& table);

/// Aligned columns for a terminal, under the title.
QString toPlainText(const Table& table);

} // namespace twinbench
