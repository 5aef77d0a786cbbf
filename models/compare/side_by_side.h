#pragma once

#include "models/compare/comparison_tables.h"
#include "models/session/shared_session.h"

#include <memory>

namespace twinbench {

/// What the analyst has chosen among the sessions or, if there is only one, among its rows.
struct CompareChoice {
    int baseline = 0;
    int against = 1;
    double margin = defaultMargin;
    /// Above 0, the sessions form two sides: this many, and the rest.
    int sessionsOfFirstSide = 0;
};

/// All that the Compare view shows. It keeps its sessions alive, each with every row derived.
struct SideBySide {
    QList<SharedSession> sessions;
    /// The names of the sessions, or of the one session's rows.
    QStringList choices;
    /// The analyst's choice, corrected so that both indexes lie within `choices`.
    CompareChoice choice;
    /// The baseline first. Of one session, the two chosen rows.
    QList<CompareSide> sides;
    /// Each further side against the baseline.
    SessionComparisons comparisons;
    /// The index of the comparison that `choice.against` stands for.
    int shown = 0;
    /// Why the sessions could not be joined into two sides, and stand one by one instead.
    std::optional<Error> joiningProblem;
    /// With their side's name.
    std::vector<std::pair<QString, FactorStudy>> studies;

    /// Null if there are not two sides.
    const SessionComparison* comparison() const { return comparisons.empty() ? nullptr : &comparisons[shown]; }
    const CompareSide& a() const { return sides.first(); }
    const CompareSide& b() const { return sides[shown + 1]; }
    int indexOf(const CompareSide& side) const;
    /// Whether a side has several sessions.
    bool isJoined() const;
    /// The index of the side's first session that measured this cell of the side, and the cell's key there.
    std::optional<std::pair<int, CellKey>> originOf(const CompareSide& side, const CellKey& cell) const;
    /// The modes and metrics that any side has measured, with the baseline mode's rates first.
    QList<std::pair<Mode, Metric>> figures() const;
};

/// Pairs chosen by hand, by the indexes of the baseline and of the other session.
using ChosenPairs = std::map<std::pair<int, int>, QList<RowPair>>;

SideBySide setSideBySide(QList<SharedSession> sessions, CompareChoice choice, const ChosenPairs& pairs = {},
                         const LaunchHistory* history = nullptr);

} // namespace twinbench
