#pragma once

#include <QString>

namespace twinbench {

enum class RowStatus { Good, Failed, Unknown };

/// What a cell of a status column says of its row. The column's `key` matters: "true" is good under "success", and
/// bad under "cancelled".
RowStatus statusIn(const QString& key, const QString& cell);

} // namespace twinbench
