#pragma once

#include "models/display/table.h"
#include "models/session/mode_ratios.h"

namespace twinbench {

// With a row's key, each holds that row alone.

/// The public "cells" table: a line for each cell that was measured or skipped.
Table cellsTable(const Session& session, const QString& rowKey = {});

/// The public "trials" table: a line for each measured stream, whatever became of it, and for each skipped cell.
Table trialsTable(const Session& session, const QString& rowKey = {});

/// The public "tokens" table: a line for each event that carried generated tokens, in each measured stream.
Table tokensTable(const Session& session, const QString& rowKey = {});

/// The public "curve" table: a line for each depth at which a pass measured something that counts.
Table curveTable(const Session& session, const QString& rowKey = {});

/// The cache saving or the cold-start penalty: a line for each cell, which also lists the ratio of each launch or
/// replay.
Table modeRatioTable(const Session& session, ModeRatioKind kind, const QString& rowKey = {});

/// "0x" and 16 hex digits, which no spreadsheet rounds.
QString saltText(quint64 salt);

} // namespace twinbench
