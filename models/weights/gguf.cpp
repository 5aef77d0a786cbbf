#include "models/weights/gguf.h"

#include "models/common/text.h"

#include <QDataStream>
#include <QHash>
#include <QRegularExpression>
#include <QVariant>

#include <array>

namespace twinbench {
namespace {

/// By llama.cpp's `llama_ftype`.
QString quantOfFileType(uint type)
{
    static const QStringList names =
        QString(
            "F32,F16,Q4_0,Q4_1,,,,Q8_0,Q5_0,Q5_1,Q2_K,Q3_K_S,Q3_K_M,Q3_K_L,Q4_K_S,Q4_K_M,Q5_K_S,Q5_K_M,Q6_K,IQ2_XXS,"
            "IQ2_XS,Q2_K_S,IQ3_XS,IQ3_XXS,IQ1_S,IQ4_NL,IQ3_S,IQ3_M,IQ2_S,IQ2_M,IQ4_XS,IQ1_M,BF16,,,,TQ1_0,TQ2_0,MXFP4,"
            "NVFP4,Q1_0,Q2_0")
            .split(',');
    return names.value(type);
}

/// Lists are read item by item. The largest vocabularies, with their merges, have under a million entries.
constexpr quint64 mostGgufItems = 4'000'000;

constexpr const char* lookupTableName = "per_layer_token_embd.weight";

TensorCounts countsOfTensor(const QString& name, double size)
{
    // Ollama keeps a model's encoders in the same file.
    static const QRegularExpression besideText(R"(^(v|a|mm|mtp)\.|\.nextn\.)");
    if (name == lookupTableName || name.contains(besideText))
        return {.all = size, .unread = size};
    return {.all = size,
            .experts = name.contains("_exps") ? size : 0,
            .inputEmbeddings = name == "token_embd.weight" ? size : 0,
            .hasOutputLayer = name == "output.weight",
            .hasFirstLayer = name.startsWith("blk.0.")};
}

class MetadataReader {
public:
    explicit MetadataReader(QIODevice& file) : m_stream(&file) { m_stream.setByteOrder(QDataStream::LittleEndian); }

    bool good() const { return m_stream.status() == QDataStream::Ok; }

    bool hasTooManyItems() const { return m_itemsRead > mostGgufItems; }

    template <class T>
    T number()
    {
        T value = 0;
        m_stream >> value;
        return value;
    }

    /// Long ones, such as chat templates, are skipped.
    QString string()
    {
        constexpr quint64 longestKept = 1024;
        const auto size = number<quint64>();
        if (size > longestKept) {
            skip(size);
            return {};
        }
        QByteArray bytes(static_cast<qsizetype>(size), '\0');
        if (m_stream.readRawData(bytes.data(), static_cast<int>(size)) != bytes.size())
            m_stream.setStatus(QDataStream::ReadPastEnd);
        return QString::fromUtf8(bytes);
    }

    QVariant value(GgufType type)
    {
        if (type == GgufType::String)
            return string();
        if (type == GgufType::Array)
            return array();
        constexpr std::array isWhole{true, true, true, true, true, true, false, true, false, false, true, true};
        const quint64 width = widthOf(type);
        if (static_cast<size_t>(type) >= isWhole.size() || !isWhole[static_cast<size_t>(type)]) {
            skip(width);
            return {};
        }
        return width == 1   ? number<quint8>()
               : width == 2 ? number<quint16>()
               : width == 4 ? number<quint32>()
                            : number<quint64>();
    }

    TensorCounts tensors(quint64 count)
    {
        constexpr quint32 mostDimensions = 4;
        TensorCounts counts;
        std::optional<double> tableStart;
        for (quint64 index = 0; index < count; ++index) {
            const QString name = string();
            const auto dimensions = number<quint32>();
            double size = 1;
            for (quint32 dimension = 0; dimension < std::min(dimensions, mostDimensions); ++dimension)
                size *= static_cast<double>(number<quint64>());
            skip(sizeof(quint32));
            const auto offset = static_cast<double>(number<quint64>());
            if (!good() || dimensions > mostDimensions)
                return {};
            counts += countsOfTensor(name, size);
            // Tensors lie in the order of this table, so each ends where the next one begins.
            counts.lookupTableBytes += offset - tableStart.value_or(offset);
            tableStart = name == lookupTableName ? std::optional(offset) : std::nullopt;
        }
        if (const QIODevice& file = *m_stream.device(); tableStart)
            counts.lookupTableBytes += static_cast<double>(file.size() - file.pos()) - *tableStart;
        return counts;
    }

private:
    quint64 widthOf(GgufType type)
    {
        constexpr std::array<quint64, 13> widths{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
        const auto index = static_cast<size_t>(type);
        if (index < widths.size() && widths[index] > 0)
            return widths[index];
        m_stream.setStatus(QDataStream::ReadCorruptData);
        return 0;
    }

    /// Only a list with a number for each layer is kept.
    QVariant array()
    {
        constexpr quint64 longestKept = 1024;
        const auto type = static_cast<GgufType>(number<quint32>());
        const auto count = std::min<quint64>(number<quint64>(), 1ULL << 32);
        QVariantList items;
        // Long lists of numbers are skipped in one step, and so do not count.
        m_itemsRead += type == GgufType::String || count <= longestKept ? count : 0;
        if (hasTooManyItems()) {
            m_stream.setStatus(QDataStream::ReadCorruptData);
        } else if (type == GgufType::String) {
            for (quint64 index = 0; index < count && good(); ++index)
                skip(number<quint64>());
        } else if (const quint64 width = widthOf(type); count > longestKept) {
            skip(count * width);
        } else {
            for (quint64 index = 0; index < count && good(); ++index)
                items << value(type);
        }
        return items;
    }

    void skip(quint64 bytes)
    {
        if (bytes > (1U << 30) || m_stream.skipRawData(static_cast<int>(bytes)) != static_cast<int>(bytes))
            m_stream.setStatus(QDataStream::ReadPastEnd);
    }

    QDataStream m_stream;
    quint64 m_itemsRead = 0;
};

/// Converters often leave the name of their working folder where the model's should be.
bool isRealName(const QString& name)
{
    static const QStringList fillers{"model",  "models", "hf",        "llama", "llama v2",
                                     "merged", "output", "snapshots", "."};
    const bool isHash = name.size() >= 32 && !name.contains(' ') && !name.contains('-');
    return !isHash && !fillers.contains(name.toLower());
}

} // namespace

Result<GgufHeader> readGgufHeader(QIODevice& file)
{
    constexpr quint64 mostKeys = 10'000;
    const bool hasMagic = file.read(4) == "GGUF";
    MetadataReader reader(file);
    const auto version = reader.number<quint32>();
    const auto tensorCount = reader.number<quint64>();
    const auto keyCount = reader.number<quint64>();
    if (!hasMagic || version < 2 || version > 3 || keyCount > mostKeys)
        return Error{"It is not a GGUF model of version 2 or 3.",
                     "Check that it is the right file, and that its download finished."};

    QHash<QString, QVariant> values;
    for (quint64 index = 0; index < keyCount && reader.good(); ++index) {
        const QString key = reader.string();
        values[key] = reader.value(static_cast<GgufType>(reader.number<quint32>()));
    }
    if (reader.hasTooManyItems()) {
        return Error{
            text("Its GGUF header claims more than the limit of %1 million list entries.", mostGgufItems / 1'000'000),
            "The file is damaged: download it again."};
    }
    if (!reader.good())
        return Error{"Its GGUF header is damaged or cut off.", "Download it again."};

    GgufHeader header;
    header.architecture = values.value("general.architecture").toString();
    if (const QString name = values.value("general.name").toString().trimmed(); isRealName(name))
        header.label.model = name;
    if (const QVariant type = values.value("general.file_type"); type.isValid())
        header.label.quant = quantOfFileType(type.toUInt());
    if (const quint64 length = values.value(header.architecture + ".context_length").toULongLong(); length > 0)
        header.contextLength = static_cast<int>(std::min<quint64>(length, 1 << 27));
    for (auto entry = values.cbegin(); entry != values.cend(); ++entry) {
        for (const QVariant& item :
             entry->typeId() == QMetaType::QVariantList ? entry->toList() : QVariantList{*entry}) {
            if (item.typeId() == QMetaType::ULongLong)
                header.numbers[entry.key()] << item.toDouble();
        }
    }
    header.tensors = reader.tensors(std::min(tensorCount, mostKeys * 100));
    return header;
}

} // namespace twinbench
