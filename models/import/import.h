#pragma once

#include "models/common/result.h"
#include "models/import/draft/columns.h"
#include "models/import/draft/draft.h"

namespace twinbench {

namespace limits {
constexpr qint64 maxImportBytes = 64 << 20;
constexpr qsizetype maxImportLines = 1'000'000;
constexpr qsizetype maxImportResults = 200'000;
} // namespace limits

/// What results are filed under when nothing names their model.
inline constexpr const char* unnamedModel = "Unnamed model";

struct ImportOptions {
    /// The file's name, without its folder.
    QString source;
    QDateTime now;
    /// Replaces what the file says.
    QString machine;
    /// For results that name no model, or for all if they name one and the same.
    QString model;
    /// For results that name no server, or for all if they name one and the same.
    QString server;
    /// The session's name. Empty: the source's.
    QString title;
    /// Whose figures they are.
    QString credit;
    /// The prompt's length, for results that have none.
    std::optional<int> context;
    /// Columns of a plain table, by `columnKey`, whose role is chosen by hand.
    QMap<QString, ColumnRole> roles;
    /// Null: told from the figures.
    QChar decimalMark;
    /// The architecture of the file's one model, for explanations.
    ModelShape shape;

    /// What the session is called.
    QString name() const;
};

struct ImportColumn {
    QString name;
    ColumnRole role = ColumnRole::Ignored;
    QString example;
};

struct Import {
    /// "llama-bench", "table"…; empty if nothing was recognised.
    QString kind;
    /// Those of a plain table, also when there is a problem: choosing their roles may solve it.
    QList<ImportColumn> columns;
    std::optional<Error> problem;

    /// A whole session, unless there is a problem.
    std::vector<RecordBody> records;
    qsizetype resultCount = 0;
    qsizetype rowCount = 0;
    QList<LeftOutRows> leftOut;
    QStringList notes;
    /// What was assumed, where the file could mean something else.
    QStringList guesses;
    /// Set if some bytes did not decode. Names may then be misspelt, but the figures are read.
    QString warning;
    /// As the file names it; empty if it does not.
    QString machine;
    bool lacksModel = false;

    /// What was read, what was left out and why, the guesses and the notes, a sentence each.
    QStringList report() const;
};

/// Reads `ImportOptions::context` as it is typed. Unlike a tier to measure, it may be as short as 0.
Result<int> parseImportContext(const QString& typed);

/// Tells what kind of results the bytes hold, and makes a session of them.
Import importResults(const QByteArray& bytes, const ImportOptions& options);

/// Whether a file that begins so, or a pasted text, is meant as results, even if it cannot be imported as it stands.
bool looksLikeResults(const QByteArray& head, const QString& suffix = {});

} // namespace twinbench
