#include "models/weights/architecture.h"

#include "models/common/json.h"
#include "models/weights/config_layers.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

struct ConfigFamily {
    /// Values of `model_type`, separated by spaces.
    const char* types;
    /// What mlx-lm takes for granted where a file is silent. It knows `caches_whole_heads` from the type alone.
    const char* defaults = "{}";
    /// False where layers hold weights that `ConfigParameters` does not know.
    bool hasKnownWeights = true;
};

/// Any other family may keep its cache or its weights in a way of its own. A test holds these against the models that
/// mlx-lm builds (tests/fixtures/configs), but for deepseek_v4, which it lacks: that follows llama.cpp.
constexpr ConfigFamily configFamilies[]{
    {"bailing_moe deepseek_v3 dots1 ernie4_5 glm4 glm4_moe glm4_moe_lite granite hunyuan_v1_dense kimi_k2 kimi_linear "
     "llama mimo mimo_v2_flash minimax_m2 ministral3 mistral mistral4 mixtral olmo2 olmoe phi3 qwen2 qwen2_5_vl "
     "qwen2_moe qwen3 "
     "qwen3_moe qwen3_vl_moe_text qwen3_vl_text seed_oss smollm3"},
    {"deepseek_v32 glm_moe_dsa", R"({"index_head_dim": 128, "index_n_heads": 64})"},
    {"deepseek_v2", R"({"caches_whole_heads": true})"},
    {"gemma gemma2", R"({"tie_word_embeddings": true})"},
    {"gemma3", R"({"tie_word_embeddings": true, "sliding_window_pattern": 6, "sliding_window": 512, "head_dim": 256,
                   "num_attention_heads": 8, "num_key_value_heads": 4, "vocab_size": 262208})"},
    {"gemma3_text", R"({"tie_word_embeddings": true, "sliding_window_pattern": 6, "sliding_window": 512,
                        "head_dim": 256, "num_attention_heads": 4, "num_key_value_heads": 1, "vocab_size": 262144})"},
    {"gemma4_text", R"({"tie_word_embeddings": true, "sliding_window_pattern": 5})"},
    {"cohere2", R"({"tie_word_embeddings": true, "sliding_window_pattern": 4})"},
    {"gpt_oss", R"({"sliding_window_pattern": 2})"},
    {"llama4 olmo3", R"({"sliding_window_pattern": 4})"},
    {"qwen3_next qwen3_5 qwen3_5_moe qwen3_5_text qwen3_5_moe_text",
     R"({"full_attention_interval": 4, "attn_output_gate": true})"},
    {"afmoe", R"({"attn_output_gate": true})"},
    {"step3p5", R"({"first_k_dense_replace": 1})"},
    {"deepseek_v4 deepseek_v41 deepseek_v41_text", R"({"head_dim": 512, "index_head_dim": 128, "sliding_window": 128})",
     false},
    {"bailing_hybrid bailing_moe_linear gemma3n_text granitemoehybrid jamba kimi_k3 laguna lfm2 lfm2_moe nemotron_h",
     "{}", false},
};

/// A vision model's own type comes first, since it may bring defaults; otherwise that of its language model counts.
const ConfigFamily* configFamilyOf(const Json& config)
{
    // No server loads a file without a type. It was written by hand, to describe imported results in the usual keys.
    if (textAt(config, "model_type").isEmpty() && textAt(config, "text_config.model_type").isEmpty())
        return &configFamilies[0];
    for (const char* key : {"model_type", "text_config.model_type"}) {
        for (const ConfigFamily& family : configFamilies) {
            if (QString(family.types).split(' ').contains(textAt(config, key)))
                return &family;
        }
    }
    return nullptr;
}

/// The language model's settings, over its family's defaults.
Json languageSettings(const Json& config, const ConfigFamily& family)
{
    Json settings = jsonAt(config, "text_config").is_object() ? jsonAt(config, "text_config") : config;
    Json defaults = parseJson(family.defaults);
    if (const auto tied = flagAt(config, "tie_word_embeddings"))
        defaults["tie_word_embeddings"] = *tied;
    for (const auto& entry : defaults.items()) {
        if (jsonAt(settings, entry.key()).is_null())
            settings[entry.key()] = entry.value();
    }
    return settings;
}

/// A later model may bring a new kind of layer under an old type's name.
bool hasStrangeLayers(const Json& settings)
{
    static const QRegularExpression telling("loop|engram|sparse_attention|recurren");
    const bool compresses = textAt(settings, "model_type").startsWith("deepseek_v4");
    if (compresses == listAt(settings, "compress_ratios").empty())
        return true;
    for (const auto& entry : settings.items()) {
        const Json& value = entry.value();
        if (!compresses && QString::fromStdString(entry.key()).contains(telling) && !value.empty() && value != 0 &&
            value != false)
            return true;
    }
    return false;
}

/// Counts the parameters of a `config.json`, leaving out norms and biases.
class ConfigParameters {
public:
    ConfigParameters(const Json& settings, const ConfigLayers& layers)
        : m_layers(layers), m_width(layers.number({"hidden_size"})),
          m_expertLayers(textAt(settings, "moe_layers_enum").left(10'000).remove(' ').split(',', Qt::SkipEmptyParts)),
          m_usesExperts(listAt(settings, "moe_layer_freq"))
    {
        const double embeddings = layers.number({"vocab_size"}) * m_width;
        // A token reads one row of the input embeddings, and all of the output layer, which may be the same table.
        add(embeddings);
        addIdle(layers.isSet("tie_word_embeddings") ? 0 : embeddings);
        for (int layer = 0; layer < layers.count(); ++layer) {
            const bool attends = layers.kindOf(layer) != ConfigLayers::Kind::WithoutCache;
            add(attends ? attention(layers.attention(layer)) : linearAttention());
            addFeedForward(layer);
            const double ownInput = layers.number({"hidden_size_per_layer_input"});
            add(3 * m_width * ownInput);
            addIdle(layers.number({"vocab_size_per_layer_input"}) * ownInput);
        }
    }

    /// False if the file leaves out a size that the count needs.
    bool isWhole() const
    {
        return m_statesUsedExperts && number({"vocab_size"}) > 0 &&
               number({"intermediate_size", "moe_intermediate_size"}) > 0;
    }
    double all() const { return m_active + m_idle; }
    double active() const { return m_active; }

private:
    void add(double parameters) { m_active += parameters; }
    void addIdle(double parameters) { m_idle += parameters; }
    double number(std::initializer_list<const char*> keys, double otherwise = 0) const
    {
        return m_layers.number(keys, otherwise);
    }

    double attention(const AttentionLayer& layer) const
    {
        const double output = layer.heads * layer.valueSize * m_width;
        const double rank = number({"kv_lora_rank"});
        if (rank == 0) {
            const bool valuesAreKeys = m_layers.isSet("attention_k_eq_v") && !layer.isSliding;
            const double queries = layer.heads * layer.keySize * (m_layers.isSet("attn_output_gate") ? 2 : 1);
            const double cached = layer.kvHeads * (layer.keySize + (valuesAreKeys ? 0 : layer.valueSize));
            return m_width * (queries + (layer.sharesCache ? 0 : cached)) + output;
        }
        const double queryRank = number({"q_lora_rank"});
        const double queries =
            layer.heads * layer.keySize * (queryRank > 0 ? queryRank : m_width) + m_width * queryRank;
        const double indexer =
            layer.sparseValues > 0 ? number({"index_head_dim"}) * (queryRank * number({"index_n_heads"}) + m_width) : 0;
        return queries + indexer + m_width * (rank + number({"qk_rope_head_dim"})) + output +
               rank * layer.heads * (number({"qk_nope_head_dim"}) + layer.valueSize);
    }

    double linearAttention() const
    {
        if (const double size = number({"linear_attn_config.head_dim"}); size > 0) {
            const double values = number({"linear_attn_config.num_heads"}) * size;
            return 4 * m_width * values + 2 * size * (m_width + values);
        }
        const double keys = number({"linear_num_key_heads"}) * number({"linear_key_head_dim"});
        const double values = number({"linear_num_value_heads"}) * number({"linear_value_head_dim"});
        return m_width * (2 * keys + 3 * values);
    }

    bool hasExperts(int layer) const
    {
        if (!m_expertLayers.isEmpty())
            return m_expertLayers.contains(QString::number(layer));
        if (layer < std::ssize(m_usesExperts))
            return m_usesExperts[layer] == 1;
        return layer >= number({"first_k_dense_replace", "num_dense_layers"}) &&
               !m_layers.lists("mlp_only_layers", layer) &&
               isEvery(number({"decoder_sparse_step", "interleave_moe_layer_step"}, 1), layer);
    }

    void addFeedForward(int layer)
    {
        const bool isDoubled = m_layers.isSet("use_double_wide_mlp") && m_layers.attention(layer).sharesCache;
        const double dense = 3 * m_width * number({"intermediate_size_mlp", "intermediate_size"}) * (isDoubled ? 2 : 1);
        const double experts = number({"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"});
        if (experts == 0 || !hasExperts(layer))
            return add(dense);
        const double expertSize = number({"moe_intermediate_size", "intermediate_size"});
        // Llama 4, the one with this step, always has a shared expert.
        const double sharedExperts =
            number({"n_shared_experts", "num_shared_experts"}, number({"interleave_moe_layer_step"}) > 0 ? 1 : 0);
        const double sharedSize = sharedExperts * number({"moe_shared_expert_intermediate_size"}, expertSize) +
                                  number({"shared_expert_intermediate_size", "share_expert_dim"});
        const double used = number({"num_experts_per_tok", "num_experts_per_token", "top_k_experts", "moe_top_k"});
        add(m_width * (experts + 3 * (used * expertSize + sharedSize)));
        add(m_layers.isSet("enable_moe_block") ? dense : 0);
        addIdle(3 * m_width * (experts - used) * expertSize);
        m_statesUsedExperts &= used > 0;
    }

    const ConfigLayers& m_layers;
    double m_width;
    QStringList m_expertLayers;
    const Json& m_usesExperts;
    double m_active = 0;
    double m_idle = 0;
    bool m_statesUsedExperts = true;
};

} // namespace

ModelShape shapeFromConfig(const Json& config)
{
    const ConfigFamily* family = configFamilyOf(config);
    if (!family)
        return {};
    const Json settings = languageSettings(config, *family);
    const ConfigLayers layers(settings);
    if (layers.count() < 1 || layers.count() > mostModelLayers || layers.number({"hidden_size"}) == 0 ||
        layers.number({"num_attention_heads"}) == 0 || hasStrangeLayers(settings))
        return {};
    AttentionSum sum;
    for (int layer = 0; layer < layers.count(); ++layer) {
        const ConfigLayers::Kind kind = layers.kindOf(layer);
        if (kind == ConfigLayers::Kind::Unknown)
            return {};
        if (kind != ConfigLayers::Kind::WithoutCache)
            sum.add(layers.attention(layer));
    }
    ModelShape shape = sum.shape(layers.slidingWindow());
    if (!shape.kvBytesPerToken || !family->hasKnownWeights)
        return shape;
    if (const ConfigParameters parameters(settings, layers); parameters.isWhole()) {
        shape.parameters = storedCount(parameters.all());
        shape.activeParameters = storedCount(parameters.active());
    }
    return shape;
}

} // namespace twinbench
