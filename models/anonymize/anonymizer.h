#pragma once

#include "models/display/table.h"
#include "models/records/records.h"

namespace twinbench {

using Records = std::vector<Record>;

/// Rewrites the records of sessions that leave together, so that one name gets one alias in all of them.
/// Numbers, times and enumerations stay. Text is dropped unless a rule allows its field, so a field that is added
/// later is dropped too. `privateWords` are names to take out of labels, beside those that the records reveal.
/// Returns every piece of text that remains, by field.
Table anonymize(std::vector<Records>& sessions, const QStringList& privateWords = {});

/// That table for a terminal, a line a field.
QString remainsText(const Table& remains);

} // namespace twinbench
