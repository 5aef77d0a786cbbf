#pragma once

#include "models/common/result.h"
#include "models/input/raw_table.h"

namespace twinbench {

/// The parts of a cell such as "31.2", "1 234,5 ± 3,1" or "5.1 min".
struct TypedNumber {
    double value = 0;
    std::optional<double> deviation;
    /// In lower case.
    QString unit;
    /// How many digits follow the decimal mark. None for a number with an exponent.
    std::optional<int> decimals;
};

/// `decimalMark` decides only what could be read both ways, such as "1,234". None unless it is a positive number.
std::optional<TypedNumber> readNumber(QStringView cell, QChar decimalMark = '.');

/// "345" for "~345" or "≈345".
QStringView withoutAboutSign(QStringView cell);

/// A whole number from 0 up, such as "4096", "4,096", "4.096", "4096.0" or "4K".
std::optional<int> readCount(QStringView cell);

/// The decimal mark of these columns, from the cells that show it, else from the delimiter. An error if a cell
/// depends on it and nothing tells.
Result<QChar> decimalMarkOf(const RawTable& table, const QList<int>& columns);

/// Empty, a dash, "n/a" and the like.
bool isBlankCell(QStringView cell);

} // namespace twinbench
