#pragma once

#include "models/session/session.h"

namespace twinbench {

/// Imported figures of quality, matched to the rows of a session.
struct QualityJoin {
    /// To append to that session.
    std::vector<RecordBody> records;
    /// What went where, and what was left out and why, a sentence each.
    QStringList report;
};

/// Whether these records of an import hold any figure of quality.
bool holdsQuality(const std::vector<RecordBody>& imported);

/// Rows match by quant, and by model and setup as far as the import names them. With `rowKey`, the import must be of
/// one row, and goes to that one. An error if nothing can be joined.
Result<QualityJoin> joinQuality(const Session& session, const std::vector<RecordBody>& imported,
                                const QString& rowKey = {});

} // namespace twinbench
