#pragma once

#include "models/plan/model_shape.h"

namespace twinbench {

/// A description with more layers than this is taken as damaged.
constexpr double mostModelLayers = 2000;

/// None if a session could not store it.
std::optional<qint64> storedCount(double count);

/// Whether this layer, counted from 0, is one of every `period`th.
bool isEvery(double period, int layer);

struct AttentionLayer {
    double heads = 0;
    double kvHeads = 0;
    double keySize = 0;
    double valueSize = 0;
    /// With MLA, a token leaves one latent vector in the cache in place of keys and values.
    double latentSize = 0;
    bool isSliding = false;
    /// It reads the cache of an earlier layer.
    bool sharesCache = false;
    /// What a token adds to the caches of sparse attention: an indexer's keys, and compressed copies of older tokens.
    /// They grow with the context even in a sliding layer.
    double sparseValues = 0;
};

/// Adds up the KV cache bytes and attention operations for each token of context.
class AttentionSum {
public:
    void add(const AttentionLayer& layer);
    /// Empty if no layer was added, or if some slide and the window is not known.
    ModelShape shape(double slidingWindow) const;

private:
    /// At index 0 for layers with full attention, and at 1 for those with a sliding window.
    double m_bytes[2]{};
    double m_operations[2]{};
    bool m_isSparse = false;
};

} // namespace twinbench
