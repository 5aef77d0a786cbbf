#pragma once

#include "app/runner/round_sender.h"

namespace twinbench {

/// The rounds before and between a row's measurements: finding what the server takes, warming up, fitting text.
class RowPreparation {
public:
    RowPreparation(Sweep& sweep, RowServer& server, RoundSender& sender)
        : m_sweep(sweep), m_server(server), m_sender(sender)
    {
    }

    /// Tries each kind of request until one works, and records the server's account of itself.
    Task<Result<>> probe();
    /// Returns why replays are not cached, if the warm-up shows that.
    Task<std::optional<QString>> warmUp();
    /// A new prompt for a slot, of as near to `tokens` as the server's count allows.
    Task<PromptChoice> fit(TrialSlot slot, int tokens);
    /// One token. It returns when the server has ended whatever we cancelled.
    RoundOrder smallestRequest();

private:
    Task<Observation> findRequestStyle();
    Task<RoundResult> climb(int tokens, int streams = 1);
    Task<std::optional<QString>> replay(const RoundResult& original);
    Task<bool> count(int units, int tokens);
    bool allows(int tokens) const;

    Sweep& m_sweep;
    RowServer& m_server;
    RoundSender& m_sender;
    bool m_serverCounts = false;
    QSet<int> m_fitted;
};

} // namespace twinbench
