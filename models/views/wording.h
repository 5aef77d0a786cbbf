#pragma once

#include "models/records/progress.h"
#include "models/session/session.h"

namespace twinbench {

/// The title of each of the session's rows, in order. Rows that would share one are told apart by server, then number.
QStringList rowTitles(const Session& session);

/// "16K, new prompt", and the streams where there are several.
QString cellPlace(const CellKey& cell);

/// "2", or "2 of launch 3" in a launch after the first.
QString trialNumberText(const TrialRecord& trial);

/// "studio-a · Apple M3 Ultra · 2 Jan 2026, 14:05".
QString sessionByline(const Session& session);

/// "Measuring · 14 of 36 · 12 min left".
QString progressText(const Progress& progress);

/// "Finished in 12 min", and how many cells failed if any did.
QString outcomeText(const Session& session, double seconds);

/// "3 rows · 12 cells in 2 modes · 72 trials".
QString planSummary(const Plan& plan);

/// "A", "A and B", or "A, B and C". There is at least one.
QString listWithAnd(QStringList items);

/// "3 trials", or "3 to 5 trials". There is at least one count.
QString countRangeWords(const std::set<int>& counts, const QString& noun);

} // namespace twinbench
