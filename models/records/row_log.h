#pragma once

#include "models/records/records.h"
#include "models/records/timing.h"

#include <memory>

namespace twinbench {

/// One stay of the runner at a row's server, from its first request until it is closed or dies: the server's account of
/// itself, and the run that it was part of.
struct Visit {
    ServerRecord server;
    RunRecord run;
};

struct LoggedTrial {
    qint64 number = 0;
    /// Shared, so that copies of a session and of its results do not copy the events.
    std::shared_ptr<const TrialRecord> record;
    std::shared_ptr<const Visit> visit;
    /// Computed once, so that deriving a row again does not walk its events.
    StreamTiming timing;
};

struct LoggedPassage {
    qint64 number = 0;
    std::shared_ptr<const PassageRecord> record;
    std::shared_ptr<const Visit> visit;
};

struct LoggedSkip {
    qint64 number = 0;
    SkipRecord record;
};

struct LoggedIdentity {
    qint64 number = 0;
    IdentityRecord record;
};

/// All that was observed of one row, in order.
struct RowLog {
    std::vector<std::shared_ptr<const Visit>> visits;
    std::vector<LoggedTrial> trials;
    std::vector<LoggedPassage> passages;
    std::vector<LoggedSkip> skips;
    std::vector<LoggedIdentity> changedIdentities;
    std::vector<std::shared_ptr<const SummaryRecord>> summaries;

    /// Whether the trial at this index is the first stream of its round.
    bool opensRound(size_t index) const
    {
        return index == 0 || trials[index - 1].record->round != trials[index].record->round;
    }

    /// The index of the first stream of that trial's round.
    size_t startOfRound(size_t index) const
    {
        while (!opensRound(index))
            --index;
        return index;
    }
};

struct LoggedProbe {
    qint64 number = 0;
    ProbeRecord record;
    /// Set if its verdict is bad: the verdict and why.
    std::optional<QString> doubt;
    /// Set if this check, within a sweep, found the machine worse than at the start: why. The trials between the check
    /// numbered `lastGoodNumber` and this one are then excluded.
    std::optional<QString> failure;
    qint64 lastGoodNumber = 0;
};

/// All that was observed of the machine, in order.
struct MachineLog {
    QList<HostRecord> host;
    QList<LoggedProbe> probes;
};

} // namespace twinbench
