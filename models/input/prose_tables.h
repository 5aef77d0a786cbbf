#pragma once

#include "models/input/raw_table.h"

#include <functional>

namespace twinbench {

/// The tables of a post, as a browser copies them: each under its own header, with tabs, runs of spaces or single
/// spaces between its cells, and with prose around it. None if rows of figures stand without a header, as they do in
/// one long table with gaps. `isKnown` tells where a column's name ends in a header with single spaces.
std::vector<RawTable> tablesInProse(const QString& text, const std::function<bool(const QString& name)>& isKnown);

} // namespace twinbench
