#pragma once

#include <QtGlobal>

#include <optional>

namespace twinbench {

/// The facts of an architecture that speed and memory depend on. Cache sizes are at 16 bits a value.
struct ModelShape {
    std::optional<qint64> parameters;
    /// The parameters that are read for one token. That leaves out the input embeddings, and the experts that the token
    /// is not routed to.
    std::optional<qint64> activeParameters;
    /// What each token adds to the KV cache of the layers that attend to the whole context.
    std::optional<qint64> kvBytesPerToken;
    /// The same for the layers that keep only the last `slidingWindow` tokens.
    std::optional<qint64> slidingKvBytesPerToken;
    std::optional<int> slidingWindow;
    /// Operations for one token to attend to one other, in each of those two kinds of layer. Unknown
    /// for sparse attention, where a token reads only part of the cache.
    std::optional<qint64> attentionOps;
    std::optional<qint64> slidingAttentionOps;
    /// The part of the weights that can stay on disk: per-layer embeddings, of which a token reads a few rows.
    std::optional<qint64> lookupTableBytes;

    bool operator==(const ModelShape&) const = default;
};

} // namespace twinbench
