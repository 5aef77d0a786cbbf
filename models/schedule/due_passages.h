#pragma once

#include "models/session/session.h"

#include <set>

namespace twinbench {

/// What a run knows about quality, beyond its session.
struct ScoringState {
    /// For each row's key, its reference's. A reference has its own.
    QHash<QString, QString> references;
    /// The reference's passages that the cache no longer holds, by `PassageRecord::heldAs`.
    std::set<quint64> lost;

    bool isReference(const QString& row) const { return references.value(row) == row; }
};

/// A passage that a row is still to score.
struct DuePassage {
    CellKey cell;
    int passage = 1;
    QString reference;
    /// Under which name the cache holds the reference's reading. None for the reference itself, and where it has none.
    std::optional<quint64> heldAs;

    bool lacksReference() const { return reference != cell.row && !heldAs; }
    bool operator==(const DuePassage&) const = default;
};

/// The first due passage of each of the row's cells of quality that is not among those `leftOut`, by rising tier. A
/// reference reads a passage again only if the cache has lost it and another row still needs it.
std::vector<DuePassage> duePassages(const Session& session, const RowSpec& row, const ScoringState& scoring,
                                    const std::set<CellKey>& leftOut);

/// For a passage that `lacksReference`.
Finding whyNoReference(const Session& session, const DuePassage& due);

/// Why the row's server, which is up, cannot score that cell.
std::optional<Finding> obstacleToScoring(const Session& session, const CellKey& cell);

/// The length of the cell's passages: its tier, or a little less where the context window ends there.
int passageTokensOn(const Session& session, const CellKey& cell);

} // namespace twinbench
