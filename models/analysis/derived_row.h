#pragma once

#include "models/analysis/drift.h"
#include "models/analysis/row_evidence.h"

#include <map>
#include <set>

namespace twinbench {

/// All that a row's figures and findings are derived from.
struct RowSources {
    const RowLog& log;
    const std::map<qint64, AnnotationRecord>& annotations;
    /// The machine that the session began on.
    const MachineIdentity& machine;
    const MachineLog& machineLog;
};

/// A row's figures and findings, kept up to date as its log grows. Only the rounds that a new record can affect are
/// judged again, and only their cells are pooled again, so that a trial costs about the same however many came before.
/// The result is the same as if all had been derived at once.
class DerivedRow {
public:
    DerivedRow(const RowSpec& spec, const QList<CellKey>& plannedCells);

    /// Takes in what has been appended to the log since the last call.
    void update(const RowSources& sources);
    /// Has the next `update` judge the log's trials again from this index on, because of something outside the log.
    void judgeAgainFrom(size_t trialIndex) { m_judged = std::min(m_judged, trialIndex); }

    /// Takes effect at the next `update`.
    void setRunDrifts(const std::vector<RunDrift>& drifts);

    RowResult& result() { return m_result; }

private:
    /// What is held against every cell that was measured during a visit.
    struct VisitVerdict {
        Findings findings;
        std::optional<Finding> drift;
    };

    void takeVisits(const RowSources& sources);
    void takeEvidence(const RowLog& log);
    void takeSkipsAndSummaries(const RowLog& log);
    void takePassages(const RowLog& log);
    void dropRoundsFrom(qint64 recordNumber);
    /// Returns the visits that had a drift check among the rounds judged.
    std::set<const Visit*> judgeNewRounds(const RowSources& sources);
    void poolAgain(CellResult& cell, const RowLog& log) const;
    /// Adds the cell if the row lacks it, and notes that it has to be pooled again.
    CellResult& changeCell(const CellKey& key);

    RowResult m_result;
    RowEvidence m_evidence;
    std::map<const Visit*, VisitVerdict> m_visits;
    std::vector<RunDrift> m_runDrifts;
    std::map<CellKey, LoggedSkip> m_latestSkips;
    std::set<CellKey> m_changedCells;
    /// How much of each list in the log has been taken in.
    size_t m_judged = 0;
    size_t m_inEvidence = 0;
    size_t m_skipsTaken = 0;
    size_t m_summariesTaken = 0;
    size_t m_passagesTaken = 0;
};

} // namespace twinbench
