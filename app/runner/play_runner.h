#pragma once

#include "app/runner/round_sender.h"
#include "models/prompts/turn_prompts.h"

namespace twinbench {

/// Plays one conversation for each agent of a cell, all at once, and records each turn as it ends. Between turns it
/// reads nothing from the session, since deriving that would take time from the next request.
class PlayRunner {
public:
    /// `play` is the round that the scheduler asked for.
    PlayRunner(Sweep& sweep, RowServer& server, RoundSender& sender, RoundRequest play);

    Task<RoundResult> run();

private:
    struct Agent {
        int number = 1;
        /// The trace, or a conversation of its own.
        std::shared_ptr<const Conversation> conversation;
        TurnPrompts prompts;
        /// The tokens that the server counts for each one planned.
        double tokenRatio = 1;
    };

    qint64 staggerUs() const;
    bool fitsWindow(const Agent& agent, int index) const;
    RoundRequest requestFor(const Agent& agent, int index) const;
    Task<> restUntilDue(RoundRequest& request, qint64 readyUs);
    Task<> play(Agent& agent, qint64 startUs);
    /// Records the turn, or else keeps it as the play's last. Returns whether its agent goes on.
    Task<bool> conclude(TrialRecord turn, const Agent& agent, int index);
    bool breaksPlay(const TrialRecord& turn);
    Task<> record(TrialRecord turn);

    Sweep& m_sweep;
    RowServer& m_server;
    RoundSender& m_sender;
    const RoundRequest m_play;
    std::vector<Agent> m_agents;
    std::optional<int> m_contextLimit;
    qint64 m_patienceMs = 0;
    qint64 m_beganUs = 0;
    /// The number of the play's first record, once there is one.
    qint64 m_round = 0;
    size_t m_agentsPlaying = 0;
    int m_failuresInARow = 0;
    bool m_isCut = false;
    /// Set when the play is over. It is recorded after what can only be read then.
    std::optional<TrialRecord> m_lastTurn;
    Wakeup m_over;
};

} // namespace twinbench
