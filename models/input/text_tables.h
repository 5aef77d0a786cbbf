#pragma once

#include "models/input/raw_table.h"

#include <functional>

namespace twinbench {

// Each takes text whose lines end in "\n", and passes over whatever surrounds the tables.

std::vector<RawTable> markdownTables(const QString& text);

/// The cells of one line. "|" stands for Markdown, and a space for two or more.
QStringList cellsOfLine(QStringView line, QChar delimiter);

/// Tables separated by commas, semicolons, tabs or runs of spaces. The header is the line with most cells that
/// `isKnown`; failing that, the first line of the most usual width.
std::vector<RawTable> delimitedTables(const QString& text, const std::function<bool(const QString& name)>& isKnown);

} // namespace twinbench
