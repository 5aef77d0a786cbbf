#pragma once

#include "models/session/session.h"

namespace twinbench {

/// A session stores the absolute paths of its plan's folder and prompt file. If those are gone because they were
/// moved together with the session, this gives the plan with their new paths. Otherwise the plan is unchanged.
/// A prompt file is accepted only with the content that the session was measured with.
Plan withMovedFilesFound(Plan plan, const Session& session, const QString& sessionPath);

} // namespace twinbench
