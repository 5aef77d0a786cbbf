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

    /// Tries each form of request until one works, and records the server's account of itself.
    Task<Result<>> sendFirstRequest();
    /// Whether the last first request failed because the server no longer has the row's weights.
    bool foundOtherWeights() const { return m_foundOtherWeights; }
    /// Goes over to the next form of prompt from `earliest` on, if a short one works in that form. Each form is tried
    /// once.
    Task<bool> tryNextForm(PromptKind earliest);
    /// Returns why repeated prompts are not cached, if the warm-up shows that.
    Task<std::optional<QString>> warmUp();
    /// Teaches the prompt maker how much text comes as near to `tokens` as the server's count allows.
    Task<> fitPrompt(int tokens);
    /// A request for one token. Its reply shows that the server has ended whatever we cancelled.
    RoundRequest smallestRequest();

private:
    Task<Observation> findRequestForm();
    QList<PromptKind> formsToTry() const;
    Task<Observation> tryForm(PromptKind kind, std::optional<qint64> patienceMs);
    Task<Observation> getPastStall(Observation stalled, QList<PromptKind> kinds);
    Task<> learnTokensPerWord();
    Task<RoundResult> warmUpAt(int tokens, int streams = 1);
    /// Tries again after a failure that may not last.
    Task<RoundResult> warmUpUntilItWorks(int tokens);
    Task<RoundResult> replay(const RoundResult& original);
    /// Repeats the round's prompt. Returns why it was not cached, if it was not.
    Task<std::optional<QString>> proveCache(RoundResult original);
    Task<bool> learnTokenCount(int units, int tokens);
    bool canSend(int tokens) const;
    /// False if a request of that size is predicted not to fit, or has run out of memory before. Sending it again would
    /// break the server after each restart.
    bool fitsMemory(int tokens, int streams) const;
    RoundRequest newRequest(Role role, int tokens, int units, int outputTokens, int streams = 1);

    Sweep& m_sweep;
    RowServer& m_server;
    RoundSender& m_sender;
    bool m_serverCounts = false;
    bool m_foundOtherWeights = false;
    QList<PromptKind> m_formsGivenUp;
    int m_lastNumber = 0;
};

} // namespace twinbench
