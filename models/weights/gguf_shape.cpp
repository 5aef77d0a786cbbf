#include "models/weights/architecture.h"

#include "models/common/json.h"
#include "models/weights/attention_sum.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

enum class SparseCache {
    None,
    /// An indexer keeps a key for each token.
    Indexer,
    /// It keeps a pooled key beside each.
    PooledIndexer,
    /// Every layer slides, and some also keep one vector for each group of `compress_ratios` tokens.
    Compressed,
};

/// What llama.cpp knows of an architecture from its name, and its files therefore need not say.
struct GgufFamily {
    /// Separated by spaces.
    const char* architectures;
    /// Every nth layer has full attention, and the others a sliding window. 0: no layer slides.
    int slidingPeriod = 0;
    /// The full layer begins each period, instead of ending it.
    bool fullLayerLeads = false;
    /// For files that state none.
    int slidingWindow = 0;
    /// Only every nth layer has a KV cache.
    int attentionPeriod = 1;
    SparseCache sparse = SparseCache::None;
};

/// The files of these list the sliding layers.
constexpr int listedByLayer = -1;

/// Each was read in llama.cpp's src/models. Any other architecture may keep its cache in a way of its own.
constexpr GgufFamily ggufFamilies[]{
    {"apertus arcee baichuan bailingmoe bailingmoe2 bitnet bloom chatglm command-r dbrx deci deepseek deepseek2 dots1 "
     "ernie4_5 ernie4_5-moe exaone falcon gemma glm4 glm4moe gpt2 gptneox granite granitemoe grok hunyuan-dense "
     "hunyuan-moe hy_v3 internlm2 llama minicpm minicpm3 minimax-m2 mistral3 mistral4 mpt nemotron olmo olmoe openelm "
     "phi2 phi3 phimoe qwen qwen2 qwen25vl qwen2moe qwen2vl qwen3 qwen3moe qwen3vl qwen3vlmoe seed_oss smollm3 "
     "stablelm starcoder starcoder2"},
    // Hybrids whose files give no KV heads to the layers without attention.
    {"bailingmoe3 falcon-h1 granitehybrid jamba kimi-k3 kimi-linear nemotron_h nemotron_h_moe plamo2"},
    {"lfm2 lfm2moe", static_cast<int>(mostModelLayers) + 1},
    {"gpt-oss gptoss", 2},
    {"gemma2", 2, false, 4096},
    {"afmoe cohere2 exaone4 mellum muse-glimmer olmo2", 4},
    {"cohere2moe laguna", 4, true},
    {"exaone-moe", 4, false, 128},
    {"llama4", 4, false, 8192},
    {"gemma3n", 5},
    {"gemma3", 6},
    {"plamo3", 8},
    {"gemma4 mimo2 step35", listedByLayer},
    {.architectures = "qwen35 qwen35moe qwen3next", .attentionPeriod = 4},
    {.architectures = "minimax-01", .attentionPeriod = 8},
    {.architectures = "qwen4exp", .attentionPeriod = 4, .sparse = SparseCache::PooledIndexer},
    {.architectures = "deepseek32 glm-dsa", .sparse = SparseCache::Indexer},
    {.architectures = "deepseek4", .sparse = SparseCache::Compressed},
};

/// The layers of a GGUF file.
class GgufLayers {
public:
    GgufLayers(const QString& architecture, const GgufFamily& family, const GgufNumbers& numbers)
        : m_architecture(architecture), m_family(family), m_numbers(numbers)
    {
    }

    double number(const char* key, double otherwise = 0, int layer = 0) const
    {
        const QList<double> values = list(key);
        return values.size() == 1 ? values.first() : values.value(layer, otherwise);
    }

    /// Without those that only draft tokens.
    double count() const { return number("block_count") - number("nextn_predict_layers"); }

    double slidingWindow() const { return number("attention.sliding_window", m_family.slidingWindow); }

    bool areUnderstood() const
    {
        const bool lacksList =
            (m_family.slidingPeriod == listedByLayer && list("attention.sliding_window_pattern").isEmpty()) ||
            (m_family.sparse == SparseCache::Compressed && list("attention.compress_ratios").isEmpty());
        return count() >= 1 && count() <= mostModelLayers && !lacksList &&
               std::none_of(m_numbers.keyBegin(), m_numbers.keyEnd(),
                            [&](const QString& key) { return isStrange(key); });
    }

    /// None for a layer without a KV cache.
    std::optional<AttentionLayer> attention(int index) const
    {
        AttentionLayer layer{number("attention.head_count", 0, index)};
        layer.kvHeads = number("attention.head_count_kv", layer.heads, index);
        if (layer.heads <= 0 || layer.kvHeads <= 0 || isRecurrent(index))
            return std::nullopt;
        const bool isLatent = number("attention.key_length_mla") > 0;
        layer.isSliding = slides(index);
        layer.keySize = number("attention.key_length", number("embedding_length") / layer.heads);
        layer.valueSize = number("attention.value_length", layer.keySize);
        if (layer.isSliding || isLatent) {
            layer.keySize = number(isLatent ? "attention.key_length_mla" : "attention.key_length_swa", layer.keySize);
            layer.valueSize =
                number(isLatent ? "attention.value_length_mla" : "attention.value_length_swa", layer.valueSize);
        }
        // Files from before llama.cpp had MLA lack its keys, and are served with a full cache.
        if (isLatent)
            layer.latentSize = number("attention.kv_lora_rank") + number("rope.dimension_count");
        if (m_family.sparse == SparseCache::Compressed)
            layer.latentSize = layer.kvHeads * layer.keySize;
        constexpr int gemma3nCaches = 20;
        layer.sharesCache =
            index >= (m_architecture == "gemma3n" ? gemma3nCaches : count() - number("attention.shared_kv_layers"));
        layer.sparseValues = sparseValues(layer, index);
        return layer;
    }

    /// For a source without a table of tensors. All 0 where the layers are too irregular to tell the experts' share.
    TensorCounts estimatedTensors() const
    {
        static const QStringList irregular{"ernie4_5-moe", "jamba", "kimi-k3", "llama4", "nemotron_h_moe"};
        if (number("embedding_length_per_layer_input") > 0 ||
            (number("expert_count") > 0 && irregular.contains(m_architecture)))
            return {};
        const double expert =
            3 * number("embedding_length") * number("expert_feed_forward_length", number("feed_forward_length"));
        return {m_numbers.value("general.parameter_count").value(0),
                expert * number("expert_count") * (number("block_count") - number("leading_dense_block_count"))};
    }

private:
    QList<double> list(const char* key) const { return m_numbers.value(m_architecture + '.' + key); }

    /// A later converter may describe a new kind of attention under an old architecture's name.
    bool isStrange(const QString& key) const
    {
        static const QRegularExpression usual(
            "^(head_count(_kv)?|(key|value)_length(_mla|_swa)?|(q|kv)_lora_rank|sliding_window(_pattern)?|chunk_size|"
            "shared_kv_layers|recurrent_layers|causal|clamp_kqv|max_alibi_bias|temperature_length|.*(scale|epsilon))$");
        static const QRegularExpression ofSparse(R"(^(indexer\.|compress_|output_))");
        const QString prefix = m_architecture + ".attention.";
        if (!key.startsWith(prefix))
            return false;
        const QString name = key.mid(prefix.size());
        return !name.contains(usual) && !(m_family.sparse != SparseCache::None && name.contains(ofSparse));
    }

    bool isRecurrent(int index) const
    {
        if (!list("attention.recurrent_layers").isEmpty())
            return number("attention.recurrent_layers", 0, index) > 0;
        return !isEvery(number("full_attention_interval", m_family.attentionPeriod), index);
    }

    bool slides(int index) const
    {
        if (m_family.sparse == SparseCache::Compressed)
            return true;
        if (m_family.slidingPeriod == 0 || slidingWindow() == 0)
            return false;
        const double pattern = number("attention.sliding_window_pattern", m_family.slidingPeriod, index);
        if (m_family.slidingPeriod == listedByLayer || list("attention.sliding_window_pattern").size() > 1)
            return pattern > 0;
        return !isEvery(pattern, m_family.fullLayerLeads ? index - 1 : index);
    }

    double sparseValues(const AttentionLayer& layer, int index) const
    {
        const double indexKey = number("attention.indexer.key_length");
        if (m_family.sparse == SparseCache::Compressed) {
            constexpr double indexedRatio = 4;
            const double ratio = number("attention.compress_ratios", 0, index);
            return ratio > 0 ? (layer.latentSize + (ratio == indexedRatio ? indexKey : 0)) / ratio : 0;
        }
        if (m_family.sparse == SparseCache::PooledIndexer)
            return 2 * indexKey;
        // From GLM-5.2 on, which llama.cpp tells by its window, four layers share an indexer.
        const bool mayShare = m_architecture == "glm-dsa" && number("context_length") >= 1 << 20;
        const bool usuallyIndexes = !mayShare || index < 2 || index % 4 == 2;
        return number("attention.indexer.types", usuallyIndexes, index) > 0 ? indexKey : 0;
    }

    const QString& m_architecture;
    const GgufFamily& m_family;
    const GgufNumbers& m_numbers;
};

void addGgufParameters(ModelShape& shape, const GgufLayers& layers, const TensorCounts& counts)
{
    if (counts.all <= counts.experts)
        return;
    const double experts = layers.number("expert_count");
    const double idleExperts = experts > 0 ? counts.experts * (1 - layers.number("expert_used_count") / experts) : 0;
    shape.parameters = storedCount(counts.all);
    shape.activeParameters =
        storedCount(counts.all - idleExperts - counts.unread - (counts.hasOutputLayer ? counts.inputEmbeddings : 0));
    if (counts.lookupTableBytes > 0)
        shape.lookupTableBytes = storedCount(counts.lookupTableBytes);
}

} // namespace

TensorCounts& TensorCounts::operator+=(const TensorCounts& other)
{
    return *this = {all + other.all,
                    experts + other.experts,
                    inputEmbeddings + other.inputEmbeddings,
                    unread + other.unread,
                    lookupTableBytes + other.lookupTableBytes,
                    hasOutputLayer || other.hasOutputLayer,
                    hasFirstLayer || other.hasFirstLayer};
}

ModelShape shapeFromGguf(const QString& architecture, const GgufNumbers& numbers, const TensorCounts& tensors)
{
    const auto family = std::find_if(std::begin(ggufFamilies), std::end(ggufFamilies), [&](const GgufFamily& each) {
        return QString(each.architectures).split(' ').contains(architecture);
    });
    if (family == std::end(ggufFamilies))
        return {};
    const GgufLayers layers(architecture, *family, numbers);
    if (!layers.areUnderstood())
        return {};
    AttentionSum sum;
    for (int index = 0; index < layers.count(); ++index) {
        if (const auto layer = layers.attention(index))
            sum.add(*layer);
    }
    ModelShape shape = sum.shape(layers.slidingWindow());
    if (shape.kvBytesPerToken)
        addGgufParameters(shape, layers, tensors.all > 0 ? tensors : layers.estimatedTensors());
    return shape;
}

ModelShape shapeFromModelInfo(const Json& info)
{
    GgufNumbers numbers;
    const QString architecture =
        info.contains("general.architecture") ? textAt(info["general.architecture"], {}) : QString();
    for (auto fact = info.begin(); info.is_object() && fact != info.end(); ++fact) {
        const QString key = QString::fromStdString(fact.key());
        // Ollama sends null or an empty list for per-layer lists unless asked for them. Without them the KV cache
        // would be overestimated, so the shape stays unknown.
        if (fact->empty() && key.startsWith(architecture + ".attention."))
            return {};
        for (const Json& item : *fact) {
            if (item.is_number() || item.is_boolean())
                numbers[key] << numberAt(item, {}).value_or(item == true ? 1 : 0);
        }
    }
    return shapeFromGguf(architecture, numbers, {});
}

} // namespace twinbench
