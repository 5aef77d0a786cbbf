#pragma once

#include "models/display/table.h"
#include "models/session/session.h"

namespace twinbench {

// An empty key stands for all rows.

/// A line for each cell of quality that has figures. The reference's own line holds its noise floor.
Table qualityTable(const Session& session, const QString& rowKey = {});

/// The same with a line for each kind of text.
Table qualityByTextTable(const Session& session, const QString& rowKey = {});

/// For people: quality with speed and memory beside it, and why a cell has none.
Table readableQuality(const Session& session, const QStringList& rowKeys = {});

/// For people: top-1 agreement with a column for each kind of text. Empty if there is only one kind.
Table readableQualityByText(const Session& session, const QStringList& rowKeys = {});

} // namespace twinbench
