#include "models/weights/config_layers.h"

#include "models/common/json.h"

#include <QHash>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

const Json& entryOfLayer(const Json& config, const char* key, int layer)
{
    static const Json absent;
    const Json& list = listAt(config, key);
    return layer < std::ssize(list) ? list[layer] : absent;
}

} // namespace

double ConfigLayers::number(std::initializer_list<const char*> keys, double otherwise) const
{
    for (const char* key : keys) {
        if (const auto value = numberAt(m_config, key); value > 0)
            return *value;
    }
    return otherwise;
}

bool ConfigLayers::isSet(const char* flag) const
{
    return flagAt(m_config, flag) == true;
}

bool ConfigLayers::lists(const char* key, int value) const
{
    const Json& list = listAt(m_config, key);
    const auto searched = list.begin() + std::min(std::ssize(list), static_cast<std::ptrdiff_t>(mostModelLayers));
    return std::find(list.begin(), searched, value) != searched;
}

double ConfigLayers::count() const
{
    return number({"num_hidden_layers"}, static_cast<double>(listAt(m_config, "layers_block_type").size()));
}

double ConfigLayers::slidingWindow() const
{
    return number({"sliding_window_size", "attention_chunk_size", "sliding_window"});
}

ConfigLayers::Kind ConfigLayers::kindOf(int layer) const
{
    if (!listAt(m_config, "compress_ratios").empty())
        return Kind::Sliding;
    if (const auto listed = listedKind(layer))
        return *listed;
    if (const auto attends = hybridAttends(layer))
        return *attends ? Kind::Full : Kind::WithoutCache;
    // A window without a pattern has no effect: mlx-lm then keeps every token.
    const double period = number({"sliding_window_pattern"}, 1);
    return slidingWindow() > 0 && !isEvery(period, layer) ? Kind::Sliding : Kind::Full;
}

std::optional<ConfigLayers::Kind> ConfigLayers::listedKind(int layer) const
{
    static const QHash<QString, Kind> kinds{{"full_attention", Kind::Full},
                                            {"attention", Kind::Full},
                                            {"deepseek_sparse_attention", Kind::Full},
                                            {"sliding_attention", Kind::Sliding},
                                            {"chunked_attention", Kind::Sliding},
                                            {"linear_attention", Kind::WithoutCache},
                                            {"mamba", Kind::WithoutCache},
                                            {"conv", Kind::WithoutCache},
                                            {"moe", Kind::WithoutCache},
                                            {"mlp", Kind::WithoutCache}};
    for (const char* key : {"layers_block_type", "layer_types"}) {
        if (!listAt(m_config, key).empty())
            return kinds.value(textAt(entryOfLayer(m_config, key, layer), {}), Kind::Unknown);
    }
    if (const Json& slides = entryOfLayer(m_config, "hybrid_layer_pattern", layer); !slides.is_null())
        return slides == 1 ? Kind::Sliding : Kind::Full;
    return std::nullopt;
}

std::optional<bool> ConfigLayers::hybridAttends(int layer) const
{
    if (const Json& pattern = jsonAt(m_config, "hybrid_override_pattern"); pattern.is_string()) {
        const auto& letters = pattern.get_ref<const std::string&>();
        return layer < std::ssize(letters) && letters[layer] == '*';
    }
    // This list alone counts from 1.
    if (!listAt(m_config, "linear_attn_config.kda_layers").empty())
        return !lists("linear_attn_config.kda_layers", layer + 1);
    if (!listAt(m_config, "full_attn_idxs").empty())
        return lists("full_attn_idxs", layer);
    // The layers after the last whole group attend too.
    if (const double group = number({"layer_group_size"}); group > 0)
        return isEvery(group, layer) || layer >= std::floor(count() / group) * group;
    if (const double period = number({"attn_layer_period"}); period > 0)
        return std::fmod(layer, period) == number({"attn_layer_offset"});
    if (const double period = number({"full_attention_interval"}); period > 0)
        return isEvery(period, layer);
    return std::nullopt;
}

AttentionLayer ConfigLayers::attention(int layer) const
{
    AttentionLayer found = headsOf(layer);
    if (const double rank = number({"kv_lora_rank"}); rank > 0) {
        const double rope = number({"qk_rope_head_dim"});
        found = {found.heads, found.heads, number({"qk_nope_head_dim"}) + rope, number({"v_head_dim"})};
        found.latentSize = isSet("caches_whole_heads") ? 0 : rank + rope;
    } else if (!listAt(m_config, "compress_ratios").empty()) {
        found.latentSize = found.keySize;
    }
    found.sharesCache = layer >= count() - number({"num_kv_shared_layers"});
    found.sparseValues = sparseValues(layer);
    return found;
}

AttentionLayer ConfigLayers::headsOf(int layer) const
{
    const double heads = numberAt(entryOfLayer(m_config, "num_attention_heads_per_layer", layer), {})
                             .value_or(number({"num_attention_heads"}));
    const double kvHeads = number({"num_key_value_heads", "num_attention_groups"}, heads);
    const double size = number({"head_dim"}, number({"hidden_size"}) / heads);
    if (kindOf(layer) != Kind::Sliding) {
        const double fullSize = number({"global_head_dim"}, size);
        return {heads, isSet("attention_k_eq_v") ? number({"num_global_key_value_heads"}, kvHeads) : kvHeads, fullSize,
                number({"v_head_dim"}, fullSize)};
    }
    return {.heads = number({"swa_num_attention_heads", "attention_other_setting.num_attention_heads"}, heads),
            .kvHeads = number({"swa_num_key_value_heads", "attention_other_setting.num_attention_groups"}, kvHeads),
            .keySize = number({"swa_head_dim"}, size),
            .valueSize = number({"swa_v_head_dim", "v_head_dim"}, size),
            .isSliding = true};
}

double ConfigLayers::sparseValues(int layer) const
{
    const double indexKey = number({"index_head_dim"});
    // mlx-lm keeps an unused value beside each of the indexer's keys.
    if (listAt(m_config, "compress_ratios").empty())
        return entryOfLayer(m_config, "indexer_types", layer) == "shared" ? 0 : 2 * indexKey;
    // Each layer keeps one vector for a group of tokens, unless the file names those that keep them for the others.
    constexpr double indexedRatio = 4;
    const double ratio = numberAt(entryOfLayer(m_config, "compress_ratios", layer), {}).value_or(0);
    const bool shares = !listAt(m_config, "kv_source_layer_ids").empty();
    if (ratio < 1 || (shares && !lists("kv_source_layer_ids", layer)))
        return 0;
    const bool indexes = shares ? lists("index_source_layer_ids", layer) : ratio == indexedRatio;
    return (number({"head_dim"}) + (indexes ? indexKey : 0)) / ratio;
}

} // namespace twinbench
