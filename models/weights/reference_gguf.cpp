#include "models/weights/reference_gguf.h"

#include "models/common/random.h"
#include "models/weights/gguf.h"

#include <QtEndian>

#include <algorithm>
#include <bit>
#include <vector>

namespace twinbench {
namespace {

constexpr int headSize = 64;
constexpr int blockSize = 32;
constexpr int ggufAlignment = 32;
constexpr int controlTokens = 3;
constexpr int firstWordToken = controlTokens + 256;

struct Shape {
    int width;
    int hidden;
    int layers;
    int kvHeads;
    int vocabulary;
};

Shape shapeOf(ReferenceSize size)
{
    return size == ReferenceSize::Small ? Shape{384, 1024, 4, 2, 4096} : Shape{2048, 8192, 16, 8, 16'384};
}

/// Every weight is an integer from -7 to 7 times 2^`exponent`. F16, Q8_0 and Q4_0 all store such values exactly, so the
/// three files hold the same model.
struct Tensor {
    QByteArray name;
    int columns;
    /// 0 marks a normalisation vector, whose weights are all 1.
    int rows = 0;
    int exponent = 0;
    /// The number of leading rows that are all zero. In the output layer this keeps the model from emitting control
    /// tokens and single bytes, which servers hold back or merge.
    int zeroRows = 0;
};

std::vector<Tensor> tensorsOf(const Shape& shape)
{
    // With small layer weights, the next token depends mostly on the last one, so the output varies. With larger
    // weights, the model ends up repeating one token.
    constexpr int layerExponent = -9;
    const int kvWidth = shape.kvHeads * headSize;
    std::vector<Tensor> tensors{{"token_embd", shape.width, shape.vocabulary, 0},
                                {"output_norm", shape.width},
                                {"output", shape.width, shape.vocabulary, -6, firstWordToken}};
    for (int layer = 0; layer < shape.layers; ++layer) {
        const QByteArray block = "blk." + QByteArray::number(layer) + '.';
        tensors.insert(tensors.end(), {{block + "attn_norm", shape.width},
                                       {block + "attn_q", shape.width, shape.width, layerExponent},
                                       {block + "attn_k", shape.width, kvWidth, layerExponent},
                                       {block + "attn_v", shape.width, kvWidth, layerExponent},
                                       {block + "attn_output", shape.width, shape.width, layerExponent},
                                       {block + "ffn_norm", shape.width},
                                       {block + "ffn_gate", shape.width, shape.hidden, layerExponent},
                                       {block + "ffn_up", shape.width, shape.hidden, layerExponent},
                                       {block + "ffn_down", shape.hidden, shape.width, layerExponent}});
    }
    return tensors;
}

struct Encoding {
    quint32 tensorType;
    quint32 fileType;
    int bytesPerBlock;
};

Encoding encodingOf(ReferenceQuant quant)
{
    return quant == ReferenceQuant::F16  ? Encoding{1, 1, 64}
           : quant == ReferenceQuant::Q8 ? Encoding{8, 7, 34}
                                         : Encoding{2, 2, 18};
}

qint64 bytesOfTensor(const Tensor& tensor, const Encoding& encoding)
{
    return tensor.rows == 0 ? tensor.columns * qint64{sizeof(float)}
                            : qint64{tensor.rows} * tensor.columns / blockSize * encoding.bytesPerBlock;
}

template <class T>
void putNumber(QByteArray& out, T value)
{
    const T little = qToLittleEndian(value);
    out.append(reinterpret_cast<const char*>(&little), sizeof little);
}

void putString(QByteArray& out, const QByteArray& text)
{
    putNumber<quint64>(out, text.size());
    out += text;
}

/// The half-precision bits of `integer` × 2^`exponent`.
quint16 halfOf(int integer, int exponent)
{
    const auto magnitude = static_cast<unsigned>(std::abs(integer));
    if (magnitude == 0)
        return 0;
    const int top = 31 - std::countl_zero(magnitude);
    return static_cast<quint16>((integer < 0 ? 0x8000 : 0) | (top + exponent + 15) << 10 |
                                (magnitude << (10 - top) & 0x3FF));
}

QByteArrayList vocabularyOf(int size)
{
    const QByteArray wordStart = "▁";
    QByteArrayList tokens{"<unk>", "<s>", "</s>"};
    for (int byte = 0; byte < 256; ++byte)
        tokens << "<0x" + QByteArray::number(byte, 16).toUpper().rightJustified(2, '0') + '>';
    tokens << wordStart;
    // a, b, … z, aa, ab, …, each also at the start of a word.
    for (int number = 1; tokens.size() < size; ++number) {
        QByteArray letters;
        for (int rest = number; rest > 0; rest = (rest - 1) / 26)
            letters.prepend(static_cast<char>('a' + (rest - 1) % 26));
        tokens << letters << wordStart + letters;
    }
    return tokens.mid(0, size);
}

class MetadataWriter {
public:
    QByteArray& key(const char* name, GgufType type)
    {
        ++count;
        putString(bytes, name);
        putNumber(bytes, static_cast<quint32>(type));
        return bytes;
    }
    void integer(const char* name, quint32 value) { putNumber(key(name, GgufType::UInt32), value); }
    void string(const char* name, const QByteArray& value) { putString(key(name, GgufType::String), value); }
    void array(const char* name, GgufType type, quint64 size)
    {
        putNumber(key(name, GgufType::Array), static_cast<quint32>(type));
        putNumber(bytes, size);
    }

    QByteArray bytes;
    quint64 count = 0;
};

MetadataWriter metadataOf(const ReferenceModel& model, const Shape& shape)
{
    MetadataWriter out;
    out.string("general.architecture", "llama");
    out.string("general.name", model.name().toUtf8());
    out.string("general.description", "Twinbench reference model. Random weights: real timing, meaningless text.");
    out.integer("general.file_type", encodingOf(model.quant).fileType);
    out.integer("general.quantization_version", 2);
    out.integer("llama.context_length", ReferenceModel::contextLimit);
    out.integer("llama.embedding_length", shape.width);
    out.integer("llama.block_count", shape.layers);
    out.integer("llama.feed_forward_length", shape.hidden);
    out.integer("llama.attention.head_count", shape.width / headSize);
    out.integer("llama.attention.head_count_kv", shape.kvHeads);
    putNumber(out.key("llama.attention.layer_norm_rms_epsilon", GgufType::Float32), 1e-5F);
    out.integer("llama.rope.dimension_count", headSize);
    out.integer("llama.vocab_size", shape.vocabulary);
    out.string("tokenizer.ggml.model", "llama");
    out.integer("tokenizer.ggml.unknown_token_id", 0);
    out.integer("tokenizer.ggml.bos_token_id", 1);
    out.integer("tokenizer.ggml.eos_token_id", 2);

    const QByteArrayList tokens = vocabularyOf(shape.vocabulary);
    out.array("tokenizer.ggml.tokens", GgufType::String, tokens.size());
    for (const QByteArray& token : tokens)
        putString(out.bytes, token);
    out.array("tokenizer.ggml.scores", GgufType::Float32, tokens.size());
    for (const QByteArray& token : tokens)
        putNumber(out.bytes, static_cast<float>(token.size()));
    enum TokenType : qint32 { Normal = 1, Unknown = 2, Control = 3, Byte = 6 };
    out.array("tokenizer.ggml.token_type", GgufType::Int32, tokens.size());
    for (int id = 0; id < tokens.size(); ++id)
        putNumber<qint32>(out.bytes, id == 0               ? Unknown
                                     : id < controlTokens  ? Control
                                     : id < firstWordToken ? Byte
                                                           : Normal);
    return out;
}

QByteArray headerOf(const ReferenceModel& model, const Shape& shape, const std::vector<Tensor>& tensors)
{
    const MetadataWriter metadata = metadataOf(model, shape);
    const Encoding encoding = encodingOf(model.quant);
    QByteArray out = "GGUF";
    putNumber<quint32>(out, 3);
    putNumber<quint64>(out, tensors.size());
    putNumber(out, metadata.count);
    out += metadata.bytes;
    // Every tensor's size is a multiple of the alignment, so none needs padding.
    quint64 offset = 0;
    for (const Tensor& tensor : tensors) {
        const bool isNorm = tensor.rows == 0;
        putString(out, tensor.name + ".weight");
        putNumber<quint32>(out, isNorm ? 1 : 2);
        putNumber<quint64>(out, tensor.columns);
        if (!isNorm)
            putNumber<quint64>(out, tensor.rows);
        putNumber<quint32>(out, isNorm ? 0 : encoding.tensorType);
        putNumber(out, offset);
        offset += bytesOfTensor(tensor, encoding);
    }
    return out.append((ggufAlignment - out.size() % ggufAlignment) % ggufAlignment, '\0');
}

/// Writes one block of 32 weights. `nibbles` holds each as its value plus 8, as Q4_0 does. A nibble of 0 (the value -8)
/// is written as 8 (the value 0), which keeps the mean at zero.
char* putBlock(char* out, const quint64 (&nibbles)[2], ReferenceQuant quant, const quint16 (&halves)[16])
{
    int stored[blockSize];
    for (int index = 0; index < blockSize; ++index) {
        const auto nibble = static_cast<int>(nibbles[index / 16] >> (index % 16 * 4) & 15);
        stored[index] = nibble == 0 ? 8 : nibble;
    }
    const auto putHalf = [&](int nibble) {
        *out++ = static_cast<char>(halves[nibble] & 0xFF);
        *out++ = static_cast<char>(halves[nibble] >> 8);
    };
    if (quant != ReferenceQuant::F16)
        putHalf(9);
    for (int index = 0; index < (quant == ReferenceQuant::Q4 ? blockSize / 2 : blockSize); ++index) {
        if (quant == ReferenceQuant::F16)
            putHalf(stored[index]);
        else
            *out++ = static_cast<char>(quant == ReferenceQuant::Q8 ? stored[index] - 8
                                                                   : stored[index] | stored[index + 16] << 4);
    }
    return out;
}

QByteArray dataOf(const Tensor& tensor, ReferenceQuant quant)
{
    QByteArray data;
    if (tensor.rows == 0) {
        for (int index = 0; index < tensor.columns; ++index)
            putNumber(data, 1.0F);
        return data;
    }
    quint16 halves[16];
    for (int nibble = 0; nibble < 16; ++nibble)
        halves[nibble] = halfOf(nibble - 8, tensor.exponent);
    const qsizetype blocksPerRow = tensor.columns / blockSize;
    data.resize(tensor.rows * blocksPerRow * encodingOf(quant).bytesPerBlock);
    Random random(hashed(referenceRevision, tensor.name));
    char* out = data.data();
    for (qsizetype block = 0; block < tensor.rows * blocksPerRow; ++block) {
        const quint64 mask = block < tensor.zeroRows * blocksPerRow ? 0 : ~0ULL;
        out = putBlock(out, {random.next() & mask, random.next() & mask}, quant, halves);
    }
    return data;
}

} // namespace

qint64 referenceFileBytes(const ReferenceModel& model)
{
    const Shape shape = shapeOf(model.size);
    const std::vector<Tensor> tensors = tensorsOf(shape);
    qint64 bytes = headerOf(model, shape, tensors).size();
    for (const Tensor& tensor : tensors)
        bytes += bytesOfTensor(tensor, encodingOf(model.quant));
    return bytes;
}

bool writeReferenceGguf(const ReferenceModel& model, const std::function<bool(const QByteArray&)>& sink)
{
    const Shape shape = shapeOf(model.size);
    const std::vector<Tensor> tensors = tensorsOf(shape);
    return sink(headerOf(model, shape, tensors)) &&
           std::all_of(tensors.begin(), tensors.end(),
                       [&](const Tensor& tensor) { return sink(dataOf(tensor, model.quant)); });
}

} // namespace twinbench
