#pragma once

#include "app/servers/probability_replies.h"

#include <span>

namespace twinbench {

struct TokenizedText {
    /// With the tokens that the server puts before every prompt.
    std::vector<int> ids;
    /// By the same index, the bytes of the text before each token.
    std::vector<int> starts;
};

/// Asks a server what its model predicts. Nothing here is timed. Texts are UTF-8.
class ProbabilityClient {
public:
    ProbabilityClient(HttpClient& client, const Dialect& dialect) : m_client(client), m_dialect(dialect) {}

    /// How many of the likeliest tokens the server is asked for. 0 if it tells none.
    int alternatives() const;
    /// Whether `tokenize` and `along` work.
    bool takesTokens() const { return api() == ProbabilityApi::LlamaCpp; }

    /// Words in the text that look like special tokens stay words.
    Task<Result<TokenizedText>> tokenize(QByteArray text);
    /// The prediction after this text.
    Task<Result<ProbabilityReply>> after(QByteArray text);
    /// The predictions for `count` tokens from the one at `first` on, each after all the tokens before it. Each must
    /// be whole characters.
    Task<Result<ProbabilityReply>> along(std::span<const int> ids, int first, int count);
    /// Up to so many tokens that the model writes on, sampled with that seed.
    Task<Result<QByteArray>> continueText(QByteArray text, int tokens, int seed);

    /// How long a request may take.
    qint64 patienceMs = HttpClient::usualTimeoutMs;

private:
    ProbabilityApi api() const { return m_dialect.traits.probabilities; }
    HttpRequest probabilityRequest(const Prompt& prompt, int positions, const QByteArray& grammar) const;
    Task<Result<QByteArray>> post(HttpRequest request);
    Task<Result<ProbabilityReply>> askFor(HttpRequest request, int positions);

    HttpClient& m_client;
    const Dialect& m_dialect;
};

} // namespace twinbench
