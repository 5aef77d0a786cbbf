#pragma once

#include "app/runner/row_preparation.h"
#include "app/runner/sweep_watch.h"
#include "models/schedule/schedule.h"

namespace twinbench {

/// The trial numbers of one pass over the rows.
struct TrialRange {
    int first = 1;
    int last = limits::maxTrials * 2;
};

bool hasWork(const Sweep& sweep, const RowSpec& row, TrialRange trials);

/// Measures one row: the order of its rounds, retries, cells left out, and recovery from failures.
class RowSweep {
public:
    RowSweep(Sweep& sweep, SweepWatch& watch, RowServer& server, TrialRange trials);

    /// An error says why the rest of the row was given up.
    Task<Result<>> run();

private:
    void warnOfMissedPrecision();
    Task<> beginVisit();
    Task<> leaveOutHopeless();
    Task<> measureTrials(QList<Mode> modes);
    Task<> measureTier(TierLoad load, int trial, QList<Mode> modes);
    Task<> measureCell(CellKey cell, int trial);
    Task<> measureSmallest();
    Task<RoundResult> send(RoundOrder order);
    Task<> recover(RoundResult failed);
    Task<bool> comesBack();

    const RowResult& result() const { return m_sweep.session().result(m_row.key); }
    std::optional<int> due(const CellKey& cell, int trial) const;
    std::optional<int> tokensFor(const CellKey& cell) const;
    std::optional<Finding> obstacle(const CellKey& cell) const;
    CellKey smallestCell() const;

    Sweep& m_sweep;
    SweepWatch& m_watch;
    RowServer& m_server;
    RowSpec m_row;
    TrialRange m_trials;
    RoundSender m_sender;
    RowPreparation m_preparation;
    QList<Mode> m_warmModes;
    /// The prompt that the server saw last, if a replay can use it.
    std::optional<PromptChoice> m_primed;
    std::optional<QString> m_notCached;
    std::optional<Error> m_gaveUp;
    bool m_opened = false;
    bool m_failedSinceSmallest = false;
    int m_restarts = 0;
    QHash<int, int> m_deathsAtTier;
};

} // namespace twinbench
