#pragma once

#include "models/weights/gguf.h"

#include <QDataStream>
#include <QMap>

namespace twinbench::test {

/// Names, each with a number of parameters.
using GgufTensors = QList<std::pair<QByteArray, quint64>>;

/// A GGUF file of two small layers, with these further numbers in its header, and tensors of 32-bit zeros.
inline QByteArray ggufFile(const QByteArray& architecture, QMap<QByteArray, quint32> numbers = {},
                           const GgufTensors& tensors = {})
{
    numbers[architecture + ".block_count"] = 2;
    numbers[architecture + ".embedding_length"] = 64;
    numbers[architecture + ".attention.head_count"] = 2;
    QByteArray bytes = "GGUF";
    QDataStream out(&bytes, QIODevice::Append);
    out.setByteOrder(QDataStream::LittleEndian);
    const auto put = [&](const QByteArray& words) -> QDataStream& {
        out << static_cast<quint64>(words.size());
        out.writeRawData(words.constData(), static_cast<int>(words.size()));
        return out;
    };
    out << quint32{3} << static_cast<quint64>(tensors.size()) << static_cast<quint64>(numbers.size() + 1);
    put("general.architecture") << static_cast<quint32>(GgufType::String);
    put(architecture);
    for (auto number = numbers.cbegin(); number != numbers.cend(); ++number)
        put(number.key()) << static_cast<quint32>(GgufType::UInt32) << *number;
    quint64 offset = 0;
    for (const auto& [name, size] : tensors) {
        put(name) << quint32{1} << size << quint32{0} << offset;
        offset += 4 * size;
    }
    return bytes + QByteArray(static_cast<qsizetype>(offset), '\0');
}

} // namespace twinbench::test
