#include "models/weights/attention_sum.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

std::optional<qint64> storedCount(double count)
{
    return count >= 0 && count < 4e12 ? std::optional(std::llround(count)) : std::nullopt;
}

bool isEvery(double period, int layer)
{
    return period >= 1 && std::fmod(layer + 1, period) == 0;
}

void AttentionSum::add(const AttentionLayer& layer)
{
    const double values = layer.latentSize > 0 ? layer.latentSize : layer.kvHeads * (layer.keySize + layer.valueSize);
    m_bytes[layer.isSliding] += layer.sharesCache ? 0 : 2 * values;
    m_bytes[0] += 2 * layer.sparseValues;
    m_operations[layer.isSliding] += 2 * layer.heads * (layer.keySize + layer.valueSize);
    m_isSparse |= layer.sparseValues > 0;
}

ModelShape AttentionSum::shape(double slidingWindow) const
{
    const bool slides = m_bytes[1] > 0;
    if (slides ? slidingWindow < 1 : !(m_bytes[0] > 0))
        return {};
    // How much of the context sparse attention visits is up to the server: some gather the chosen tokens, and some
    // compute them all and mask the rest.
    const auto operations = [&](int kind) { return m_isSparse ? std::nullopt : storedCount(m_operations[kind]); };
    ModelShape shape{.kvBytesPerToken = storedCount(m_bytes[0]), .attentionOps = operations(0)};
    if (slides) {
        shape.slidingKvBytesPerToken = storedCount(m_bytes[1]);
        shape.slidingWindow = static_cast<int>(std::min<double>(slidingWindow, 1 << 27));
        shape.slidingAttentionOps = operations(1);
    }
    return shape;
}

} // namespace twinbench
