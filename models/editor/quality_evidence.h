#pragma once

#include "models/session/session.h"

namespace twinbench {

/// What a cell's figures of quality rest on, a sentence each. Nothing for any other cell.
QStringList qualityFacts(const Session& session, const RowResult& row, const CellResult& cell);

} // namespace twinbench
