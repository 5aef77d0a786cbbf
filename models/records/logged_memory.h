#pragma once

#include <QtGlobal>

#include <optional>

namespace twinbench {

/// What a server logged that it had set aside, beside the weights, when it loaded the model.
struct LoggedMemory {
    /// The KV cache, and the tokens that it holds in all slots together.
    std::optional<qint64> cacheBytes;
    std::optional<int> cacheTokens;
    /// The rest: buffers to compute in, the state of recurrent layers, and a draft model's cache.
    std::optional<qint64> bufferBytes;

    bool operator==(const LoggedMemory&) const = default;
};

} // namespace twinbench
