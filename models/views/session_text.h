#pragma once

#include "models/session/session.h"

namespace twinbench {

/// A session for a terminal: its answers, its cells, the ratios between modes, and its warnings.
QString sessionText(const Session& session);

/// "Qwen 32B Q4_K_M · 4K cached ×4".
QString cellTitle(const Session& session, const CellKey& cell);

/// One round as a progress line: its figures, or why it does not count.
QString roundText(const Session& session, const RoundResult& round);

/// The same for a passage, once the session has its record.
QString passageText(const Session& session, const PassageRecord& passage);

/// What a search is about to do, as a line of progress.
QString stageText(const Session& session, const StageRecord& stage);

} // namespace twinbench
