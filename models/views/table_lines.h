#pragma once

// What the public tables of a session have in common.

#include "models/display/table.h"
#include "models/session/session.h"

namespace twinbench {

using TableLine = std::vector<Value>;

/// The columns that every table begins with.
QStringList cellIdentityColumns();

/// Their values. `visit` is null where the line has none of its own.
TableLine identityOf(const Session& session, const RowResult& row, const CellKey& cell, const Visit* visit);

Value medianValue(const std::optional<Estimate>& figure);

void extend(TableLine& line, std::initializer_list<Value> values);

/// All rows if the key is empty.
std::vector<std::reference_wrapper<const RowResult>> rowsNamed(const Session& session, const QString& rowKey);

} // namespace twinbench
