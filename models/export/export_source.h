#pragma once

#include "models/anonymize/anonymizer.h"
#include "models/common/result.h"
#include "models/compare/comparison_tables.h"
#include "models/compare/launch_history.h"
#include "models/session/shared_session.h"
#include "models/views/provenance.h"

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

/// A row of one of the sessions. It lasts as long as its source.
struct SourceRow {
    const Session* session = nullptr;
    const RowResult* result = nullptr;
    /// The key, with the session's number in front where there are several: "2:r1".
    QString id;
    /// Empty where there is one session.
    QString side;
    /// Unique within its session.
    QString name;
    /// Its place among all rows, which picks its colour.
    int place = 0;
    /// Its session's index in `ExportSource::sessions`.
    int sessionIndex = 0;

    QString title() const { return side.isEmpty() ? name : side + ": " + name; }
};

using SourceRows = QList<SourceRow>;

SourceRows rowsOf(const ExportSource& source);
QList<const RowResult*> resultsOf(const SourceRows& rows);

/// The rows that each typed word stands for: an id, a key or a name, else every title that holds it. No word: all rows.
Result<SourceRows> chosenRows(const ExportSource& source, const QStringList& typed);

/// `provenanceOf` these rows, a line for each session.
QString provenanceOf(const SourceRows& rows, const CellFilter& shown);

} // namespace twinbench
