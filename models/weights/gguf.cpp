#include "models/weights/gguf.h"

#include <QDataStream>
#include <QHash>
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
            "IQ2_XS,Q2_K_S,IQ3_XS,IQ3_XXS,IQ1_S,IQ4_NL,IQ3_S,IQ3_M,IQ2_S,IQ2_M,IQ4_XS,IQ1_M,BF16,,,,TQ1_0,TQ2_0,MXFP4")
            .split(',');
    return names.value(type);
}

class MetadataReader {
public:
    explicit MetadataReader(QIODevice& file) : m_stream(&file) { m_stream.setByteOrder(QDataStream::LittleEndian); }

    bool good() const { return m_stream.status() == QDataStream::Ok; }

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
        if (type == GgufType::UInt32 || type == GgufType::Int32)
            return number<quint32>();
        if (type == GgufType::UInt64)
            return number<quint64>();
        if (type == GgufType::Array)
            skipArray();
        else
            skip(widthOf(type));
        return {};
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

    void skipArray()
    {
        const auto type = static_cast<GgufType>(number<quint32>());
        const auto count = std::min<quint64>(number<quint64>(), 1ULL << 32);
        if (type != GgufType::String)
            return skip(count * widthOf(type));
        for (quint64 index = 0; index < count && good(); ++index)
            skip(number<quint64>());
    }

    void skip(quint64 bytes)
    {
        if (bytes > (1U << 30) || m_stream.skipRawData(static_cast<int>(bytes)) != static_cast<int>(bytes))
            m_stream.setStatus(QDataStream::ReadPastEnd);
    }

    QDataStream m_stream;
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
    reader.number<quint64>();
    const auto keyCount = reader.number<quint64>();
    if (!hasMagic || version < 2 || version > 3 || keyCount > mostKeys)
        return Error{"It is not a GGUF model of version 2 or 3.",
                     "Check that it is the right file, and that its download finished."};

    QHash<QString, QVariant> values;
    for (quint64 index = 0; index < keyCount && reader.good(); ++index) {
        const QString key = reader.string();
        values[key] = reader.value(static_cast<GgufType>(reader.number<quint32>()));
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
    return header;
}

} // namespace twinbench
