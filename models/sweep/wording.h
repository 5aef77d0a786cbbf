#pragma once

#include "models/session/progress.h"
#include "models/session/session.h"

namespace twinbench {

/// The title of each of the session's rows, in order. Rows that would share one are told apart by server, then number.
QStringList rowTitles(const Session& session);

/// "16K, uncached", and the streams where there are several.
QString cellPlace(const CellKey& cell);

/// "studio-a · Apple M3 Ultra · 2 Jan 2026, 14:05".
QString sessionByline(const Session& session);

/// "Measuring 4K, cached · 14 of 36 · 12 min left".
QString progressText(const Progress& progress);

/// "3 rows × 4 tiers · 72 trials".
QString planSummary(const Plan& plan);

} // namespace twinbench
