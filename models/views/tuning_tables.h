#pragma once

#include "models/display/table.h"
#include "models/session/session.h"

namespace twinbench {

/// The public table of a search: a line for each row, in the order of the ranking. With a key, only that row's.
Table tuningTable(const Session& session, const QString& rowKey = {});

/// The ranking as people read it. Empty for a session that is no search.
Table readableTuning(const Session& session);

/// What `tune --format json` prints.
QByteArray tuningJson(const Session& session, const QString& path);

} // namespace twinbench
