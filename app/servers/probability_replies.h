#pragma once

#include "app/servers/dialect.h"
#include "models/quality/distribution.h"

namespace twinbench {

/// What a server told of the positions that one request asked for.
struct ProbabilityReply {
    std::optional<int> promptTokens;
    /// One for each position. It is empty where the server told nothing.
    std::vector<Distribution> distributions;
    /// By the same index, the token that the server went on with. Only llama-server tells it.
    std::vector<int> chosenIds;
    /// Some tokens came from a draft.
    bool drafted = false;
};

/// Reads the reply to a request for this many positions. An error if it holds one, or has broken off.
Result<ProbabilityReply> readProbabilities(ProbabilityApi api, const QByteArray& body, int positions);

} // namespace twinbench
