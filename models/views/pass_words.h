#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// A few words to write beside the curve: "−35%, swapping".
QString cliffLabel(const Cliff& cliff);

/// "prefill drops by 35% between 32K and 36K, where memory ran short", without a capital or a full stop.
QString cliffClause(const Cliff& cliff);

/// How far the passes of these rows lie from their ordinary trials, in one sentence. Empty if none was measured in
/// passes.
QString crossCheckSentence(const std::vector<const RowResult*>& rows);

/// The same for their first steps, measured again at the end.
QString firstStepSentence(const std::vector<const RowResult*>& rows);

} // namespace twinbench
