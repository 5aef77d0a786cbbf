#pragma once

#include "models/anonymize/anonymizer.h"
#include "models/common/result.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/launch_history.h"
#include "models/figures/source_rows.h"
#include "models/session/shared_session.h"

namespace twinbench {

/// A session file as it was read.
struct SessionInput {
    Records records;
    /// What is missing from a damaged file, as a sentence.
    QString damage;
};

/// The sessions of one export. Whatever is exported is derived from these, after they were anonymized.
struct ExportSource {
    std::vector<SharedSession> sessions;
    QStringList damage;
    /// The first session as a file, where it was asked for.
    QByteArray sessionFile;
    /// Set if they were anonymized: every piece of text that is left in them.
    std::optional<Table> remains;

    /// For sessions with one launch.
    LaunchHistory history;

    QList<CompareSide> sides() const;
    /// Whether there are several sessions, or one that asks which of its two rows is faster.
    bool hasComparison() const;
    /// Each later session against the first, or the second of those rows against the first.
    SessionComparisons comparisons(double margin) const;
};

struct SourceOptions {
    bool anonymize = false;
    /// Names to remove that the sessions themselves may not reveal.
    QStringList privateWords;
    bool keepSessionFile = false;
};

ExportSource exportSourceOf(std::vector<SessionInput> inputs, const SourceOptions& options = {});

SourceRows rowsOf(const ExportSource& source);

} // namespace twinbench
