#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

// The fields of the window's forms, as people type them.

/// Splits at spaces, honouring quotes and backslashes as a shell would, but expanding nothing.
Result<QStringList> parseArguments(const QString& typed);
QString argumentsText(const QStringList& arguments);
/// A line for a shell, in which every word stays text, whatever signs it holds.
QString shellCommandText(const QStringList& words);

/// Reads `NAME=value OTHER="two words"`.
Result<TextMap> parsePairs(const QString& typed);
QString pairsText(const TextMap& pairs);

/// A JSON object in its compact form; empty for an empty field.
Result<QByteArray> parseRequestFields(const QString& typed);

/// A number up to `most`, with or without its unit, and with a decimal point or comma. Empty or 0 is none.
Result<std::optional<double>> parseAmount(const QString& typed, const QString& unit, double most);

/// Reads "1, 4, 16".
Result<QList<int>> parseStreamCounts(const QString& typed);

} // namespace twinbench
