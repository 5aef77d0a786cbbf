#pragma once

#include "models/analysis/row_result.h"

namespace twinbench {

/// A few words to write beside the curve: "−35%, swapping".
QString cliffLabel(const Cliff& cliff);

/// "prefill drops by 35% between 32K and 36K, where memory ran short", without a capital or a full stop.
QString cliffClause(const Cliff& cliff);

/// Whether they are likely one thing, seen in two phases or in two rows.
bool areAlike(const Cliff& one, const Cliff& other);

struct NamedCliff {
    QString clause;
    std::vector<const RowResult*> rows;
};

/// One clause for each group of cliffs that are alike.
std::vector<NamedCliff> namedCliffsOf(const std::vector<const RowResult*>& rows);

/// Whether the server kept no prompt between steps, so that no row has a figure that is a sum of them.
bool gaveEachTierItsOwnPrompt(const std::vector<const RowResult*>& rows);

/// How far the passes of these rows lie from their ordinary trials, in one sentence. Empty if none was measured in
/// passes.
QString crossCheckSentence(const std::vector<const RowResult*>& rows);

/// The same for their first steps, measured again at the end.
QString firstStepSentence(const std::vector<const RowResult*>& rows);

} // namespace twinbench
