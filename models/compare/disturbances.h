#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// The findings of a cell that bear on how fast it seems, and so on any ratio that it is part of.
Findings disturbancesOf(const CellResult& cell);

/// Whether one of them is about the state of the machine: load, heat, memory or a failed hardware check.
bool wasMachineUnwell(const CellResult& cell);
bool isAboutTheMachine(FindingCode disturbance);

/// "Other programs were using the CPU".
QString disturbanceWords(FindingCode disturbance);

/// The largest gap, as a multiple, that these findings could have made by themselves. Other load can only have made
/// its side slower, while drift can have gone either way. 1 if they explain none.
double gapExplainedBy(const Findings& ofSlowerSide, const Findings& ofFasterSide);

} // namespace twinbench
