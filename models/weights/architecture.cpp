#include "models/weights/architecture.h"

#include "models/common/json.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

constexpr double mostLayers = 2000;

std::optional<qint64> storedCount(double count)
{
    return count >= 0 && count < 4e12 ? std::optional(std::llround(count)) : std::nullopt;
}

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
};

/// Adds up the KV cache bytes and attention operations per token of context: at index 0 for layers with full attention,
/// and at index 1 for those with a sliding window.
class AttentionSum {
public:
    void add(const AttentionLayer& layer)
    {
        const double values =
            layer.latentSize > 0 ? layer.latentSize : layer.kvHeads * (layer.keySize + layer.valueSize);
        m_bytes[layer.isSliding] += layer.sharesCache ? 0 : 2 * values;
        m_operations[layer.isSliding] += 2 * layer.heads * (layer.keySize + layer.valueSize);
    }

    ModelShape shape(double slidingWindow) const
    {
        ModelShape shape{.kvBytesPerToken = storedCount(m_bytes[0]), .attentionOps = storedCount(m_operations[0])};
        if (m_bytes[1] > 0) {
            shape.slidingKvBytesPerToken = storedCount(m_bytes[1]);
            shape.slidingWindow = static_cast<int>(std::clamp<double>(slidingWindow, 1, 1 << 27));
            shape.slidingAttentionOps = storedCount(m_operations[1]);
        }
        return shape;
    }

private:
    double m_bytes[2]{};
    double m_operations[2]{};
};

/// In these architectures every nth layer has full attention and the others a sliding window. Their files do not state
/// n, so it is listed here. 0 for any other architecture.
int usualSlidingPeriod(const QString& architecture)
{
    static const QHash<QString, int> periods{{"gemma2", 2},  {"gemma3", 6}, {"gemma3_text", 6}, {"gemma3n", 5},
                                             {"gpt-oss", 2}, {"gptoss", 2}, {"cohere2", 4}};
    return periods.value(architecture);
}

/// Whether this layer, counted from 0, is one of every `period`th.
bool isEvery(double period, int layer)
{
    return period >= 1 && std::fmod(layer + 1, period) == 0;
}

/// The layers of a `config.json`.
class ConfigLayers {
public:
    explicit ConfigLayers(const Json& config) : m_config(config), m_width(number({"hidden_size"})) {}

    double number(std::initializer_list<const char*> keys, double otherwise = 0) const
    {
        for (const char* key : keys) {
            if (const auto value = numberAt(m_config, key); value > 0)
                return *value;
        }
        return otherwise;
    }

    QString kindOf(int layer) const
    {
        if (const Json& kinds = listAt(m_config, "layer_types"); layer < std::ssize(kinds))
            return textAt(kinds[layer], {});
        if (const QString pattern = textAt(m_config, "hybrid_override_pattern"); layer < pattern.size())
            return pattern[layer] == '*' ? "full_attention" : "other";
        if (const double period = number({"full_attention_interval"}); period > 0)
            return isEvery(period, layer) ? "full_attention" : "linear_attention";
        const bool isSliding =
            number({"sliding_window"}) > 0 && flagAt(m_config, "use_sliding_window") != false &&
            layer >= number({"max_window_layers"}) &&
            !isEvery(number({"sliding_window_pattern"}, usualSlidingPeriod(textAt(m_config, "model_type"))), layer);
        return isSliding ? "sliding_attention" : "full_attention";
    }

    AttentionLayer attention(bool isSliding) const
    {
        const double heads = number({"num_attention_heads"});
        if (const double rank = number({"kv_lora_rank"}); rank > 0) {
            const double rope = number({"qk_rope_head_dim"});
            return {heads, heads, number({"qk_nope_head_dim"}) + rope, number({"v_head_dim"}), rank + rope};
        }
        const double size = number({isSliding ? "head_dim" : "global_head_dim", "head_dim"}, m_width / heads);
        return {
            heads,
            number({isSliding ? "num_key_value_heads" : "num_global_key_value_heads", "num_key_value_heads"}, heads),
            size,
            size,
            0,
            isSliding};
    }

    double attentionParameters(const AttentionLayer& layer) const
    {
        const double output = layer.heads * layer.valueSize * m_width;
        if (layer.latentSize == 0) {
            const double queries = layer.heads * layer.keySize * (flagAt(m_config, "attn_output_gate") == true ? 2 : 1);
            return m_width * (queries + layer.kvHeads * (layer.keySize + layer.valueSize)) + output;
        }
        const double queryRank = number({"q_lora_rank"});
        const double queries =
            layer.heads * layer.keySize * (queryRank > 0 ? queryRank : m_width) + m_width * queryRank;
        return queries + m_width * layer.latentSize + output +
               number({"kv_lora_rank"}) * layer.heads * (number({"qk_nope_head_dim"}) + layer.valueSize);
    }

    double linearAttentionParameters() const
    {
        const double keys = number({"linear_num_key_heads"}) * number({"linear_key_head_dim"});
        const double values = number({"linear_num_value_heads"}) * number({"linear_value_head_dim"});
        return m_width * (2 * keys + 3 * values);
    }

    /// The number of a layer's feed-forward parameters, and how many of them are in experts that a given token does not
    /// use.
    std::pair<double, double> feedForwardParameters(int layer) const
    {
        const double dense = 3 * m_width * number({"intermediate_size"});
        const double experts = number({"num_local_experts", "num_experts", "n_routed_experts"});
        if (experts == 0 || layer < number({"first_k_dense_replace"}) ||
            !isEvery(number({"decoder_sparse_step"}, 1), layer))
            return {dense, 0};
        const double expert = 3 * m_width * number({"moe_intermediate_size", "intermediate_size"});
        const double shared = number({"n_shared_experts"}) * expert +
                              3 * m_width * number({"shared_expert_intermediate_size"}) +
                              (flagAt(m_config, "enable_moe_block") == true ? dense : 0);
        return {experts * (expert + m_width) + shared,
                (experts - number({"num_experts_per_tok", "top_k_experts"}, experts)) * expert};
    }

private:
    const Json& m_config;
    double m_width;
};

} // namespace

TensorCounts& TensorCounts::operator+=(const TensorCounts& other)
{
    return *this = {all + other.all, experts + other.experts, inputEmbeddings + other.inputEmbeddings,
                    hasOutputLayer || other.hasOutputLayer};
}

ModelShape shapeFromGguf(const QString& architecture, const GgufNumbers& numbers, const TensorCounts& tensors)
{
    const auto number = [&](const char* key, double otherwise = 0, int layer = 0) {
        const QList<double> values = numbers.value(architecture + '.' + key);
        return values.size() == 1 ? values.first() : values.value(layer, otherwise);
    };
    const double layers = number("block_count") - number("nextn_predict_layers");
    const double slidingWindow = number("attention.sliding_window");
    const bool patternByLayer = numbers.value(architecture + ".attention.sliding_window_pattern").size() > 1;
    if (!(layers >= 1 && layers <= mostLayers) || !numbers.contains(architecture + ".attention.head_count"))
        return {};
    AttentionSum sum;
    for (int index = 0; index < layers; ++index) {
        const double pattern = number("attention.sliding_window_pattern", usualSlidingPeriod(architecture), index);
        AttentionLayer layer{number("attention.head_count", 0, index)};
        layer.kvHeads = number("attention.head_count_kv", layer.heads, index);
        if (layer.heads <= 0 || layer.kvHeads <= 0 || !isEvery(number("full_attention_interval", 1), index))
            continue;
        layer.isSliding = slidingWindow > 0 && pattern > 0 && (patternByLayer || !isEvery(pattern, index));
        layer.keySize = number("attention.key_length", number("embedding_length") / layer.heads);
        layer.valueSize = number("attention.value_length", layer.keySize);
        if (layer.isSliding || number("attention.key_length_mla") > 0) {
            layer.keySize =
                number(layer.isSliding ? "attention.key_length_swa" : "attention.key_length_mla", layer.keySize);
            layer.valueSize =
                number(layer.isSliding ? "attention.value_length_swa" : "attention.value_length_mla", layer.valueSize);
        }
        // Files from before llama.cpp had MLA lack these keys, and are served with a full cache.
        if (number("attention.key_length_mla") > 0)
            layer.latentSize = number("attention.kv_lora_rank") + number("rope.dimension_count");
        layer.sharesCache = index >= layers - number("attention.shared_kv_layers");
        sum.add(layer);
    }
    ModelShape shape = sum.shape(slidingWindow);
    TensorCounts counts = tensors;
    if (counts.all == 0) {
        const double expert =
            3 * number("embedding_length") * number("expert_feed_forward_length", number("feed_forward_length"));
        counts = {numbers.value("general.parameter_count").value(0),
                  expert * number("expert_count") * (layers - number("leading_dense_block_count"))};
    }
    if (counts.all > counts.experts) {
        const double idleShare =
            number("expert_count") > 0 ? 1 - number("expert_used_count") / number("expert_count") : 0;
        shape.parameters = storedCount(counts.all);
        shape.activeParameters =
            storedCount(counts.all - counts.experts * idleShare - (counts.hasOutputLayer ? counts.inputEmbeddings : 0));
    }
    return shape;
}

ModelShape shapeFromModelInfo(const Json& info)
{
    GgufNumbers numbers;
    const QString architecture =
        info.contains("general.architecture") ? textAt(info["general.architecture"], {}) : QString();
    for (auto fact = info.begin(); info.is_object() && fact != info.end(); ++fact) {
        const QString key = QString::fromStdString(fact.key());
        // Ollama sends null for per-layer lists unless asked for them. Without them the KV cache would be
        // overestimated, so the shape stays unknown.
        if (fact->is_null() && key.startsWith(architecture + ".attention."))
            return {};
        for (const Json& item : *fact) {
            if (item.is_number() || item.is_boolean())
                numbers[key] << numberAt(item, {}).value_or(item == true ? 1 : 0);
        }
    }
    return shapeFromGguf(architecture, numbers, {});
}

ModelShape shapeFromConfig(const Json& config)
{
    const Json& own = jsonAt(config, "text_config").is_object() ? jsonAt(config, "text_config") : config;
    const ConfigLayers layers(own);
    const double count = layers.number({"num_hidden_layers"});
    if (count < 1 || count > mostLayers || layers.number({"hidden_size"}) == 0 ||
        layers.number({"num_attention_heads"}) == 0)
        return {};
    const double embeddings = layers.number({"vocab_size"}) * layers.number({"hidden_size"});
    const bool tied = flagAt(own, "tie_word_embeddings").value_or(flagAt(config, "tie_word_embeddings") == true);
    double all = embeddings * (tied ? 1 : 2);
    double idle = tied ? 0 : embeddings;
    bool allKnown = embeddings > 0;
    AttentionSum sum;
    for (int index = 0; index < count; ++index) {
        const QString kind = layers.kindOf(index);
        const auto feedForward = layers.feedForwardParameters(index);
        all += feedForward.first;
        idle += feedForward.second;
        if (kind == "full_attention" || kind == "sliding_attention" || kind == "attention") {
            AttentionLayer layer = layers.attention(kind == "sliding_attention");
            layer.sharesCache = index >= count - layers.number({"num_kv_shared_layers"});
            sum.add(layer);
            all += layers.attentionParameters(layer);
        } else {
            allKnown &= kind == "linear_attention";
            all += layers.linearAttentionParameters();
        }
    }
    ModelShape shape = sum.shape(layers.number({"sliding_window"}));
    if (allKnown) {
        shape.parameters = storedCount(all);
        shape.activeParameters = storedCount(all - idle);
    }
    return shape;
}

} // namespace twinbench
