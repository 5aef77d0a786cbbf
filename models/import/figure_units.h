#pragma once

#include "models/common/result.h"
#include "models/import/draft/columns.h"
#include "models/input/raw_table.h"
#include "models/input/typed_numbers.h"

#include <QMap>

namespace twinbench {

/// The milliseconds in one "s", "min" or the like. None if the word is no unit of time.
std::optional<double> millisecondsIn(const QString& unit);

/// The unit in a column's name, spelled as in a cell: "ms/tok" for "Prefill (ms per token)". Empty if it has none.
QString unitInName(const QString& name);

/// A unit of time, of speed, or of time for each token.
bool isUnitOfSpeed(const QString& unit);

/// A number that was typed with a unit, in the unit of the role's metric. None if its unit cannot become that.
std::optional<double> inUnitOfRole(double value, const QString& unit, ColumnRole role);

/// Removes a footnote's mark, or a change such as "(+12%)", from what follows a number. Returns whether it had one.
bool dropRemark(TypedNumber& number);

/// Writes the unit after each bare number of the column, where it stays however the table is reshaped.
void writeUnitIntoCells(RawTable& table, int column, const QString& unit);

/// Has the columns that were given a role by hand converted from the unit in their names. Fails if one cannot be.
Result<> applyStatedUnits(RawTable& table, const QMap<QString, ColumnRole>& chosen);

} // namespace twinbench
