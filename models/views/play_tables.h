#pragma once

#include "models/display/table.h"
#include "models/session/session.h"

namespace twinbench {

// With a row's key, each holds that row alone.

/// The public "turns" table: a line for each turn of each play, whatever became of it.
Table turnsTable(const Session& session, const QString& rowKey = {});

/// The public "agents" table: a line for each number of agents that was played or left out.
Table agentsTable(const Session& session, const QString& rowKey = {});

/// The public "cache-audit" table: a line for each case of each accepted play.
Table cacheAuditTable(const Session& session, const QString& rowKey = {});

/// The session's agents or its audit, in few columns and in words, for a terminal or a report.
Table readablePlays(const Session& session, const QStringList& rowKeys = {});

} // namespace twinbench
