#pragma once

#include "models/schedule/due_trials.h"
#include "models/schedule/open_row.h"
#include "models/schedule/pass_ladder.h"
#include "models/schedule/workload.h"

namespace twinbench {

/// Chooses the rounds of the open row's passes. Like the scheduler, it reads only the session and the open row.
class PassSchedule {
public:
    struct Round {
        PlannedRound planned;
        int attempt = 1;
        std::optional<GrowingPrompt::Base> base;
    };

    PassSchedule(const Session& session, const OpenRow& open);

    /// The next round on the way to that trial, which is the lowest tier that its pass still lacks. It may be the
    /// ordinary trial that the row checks itself against, which comes before its first pass.
    Round toward(const DueTrial& trial) const;
    /// The first step of the row's latest pass once more, or of the pass to come.
    PlannedRound firstStepAgain() const;

private:
    PassLadder ladder() const;
    std::optional<PlannedRound> dueCrossCheck(const PassLadder& ladder) const;
    int nextDepth(const PassLadder& ladder, const DueTrial& trial) const;
    const PassStep* baseFor(const DueTrial& trial, int promptTokens) const;
    Round onTopOf(const PassStep& step, Round round) const;
    int shortestKeptPrompt() const;
    int shortestReply() const;
    std::optional<PassSpeeds> latestSpeeds() const;
    int promptTokensAt(int depth) const;

    const Session& m_session;
    const OpenRow& m_open;
    const RowResult& m_row;
};

} // namespace twinbench
