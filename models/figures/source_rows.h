#pragma once

#include "models/compare/compare_side.h"
#include "models/views/provenance.h"

namespace twinbench {

/// A row of one of the sessions. It lasts as long as its session.
struct SourceRow {
    const Session* session = nullptr;
    const RowResult* result = nullptr;
    /// The key, with the session's number in front where there are several: "2:r1".
    QString id;
    /// Empty where there is one session.
    QString side;
    /// Unique within its session.
    QString name;
    /// Its place among all rows.
    int place = 0;
    /// Its session's index among the sessions.
    int sessionIndex = 0;

    QString title() const { return side.isEmpty() ? name : side + ": " + name; }
};

using SourceRows = QList<SourceRow>;

SourceRows sourceRowsOf(const QList<CompareSide>& sides);
QList<const RowResult*> resultsOf(const SourceRows& rows);

/// The rows that each typed word stands for: an id, a key or a name, else every title that holds it. No word: all rows.
Result<SourceRows> chosenRows(const SourceRows& all, const QStringList& typed);

/// `provenanceOf` these rows, a line for each session.
QString provenanceOf(const SourceRows& rows, const CellFilter& shown);

} // namespace twinbench
