#pragma once

#include "models/tables/table.h"

namespace twinbench {

/// For the clipboard: the digits of an export, and its guard against formulas, with tabs between the fields.
QString toTabSeparated(const Table& table);

} // namespace twinbench
