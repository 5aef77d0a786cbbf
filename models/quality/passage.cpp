#include "models/quality/passage.h"

#include "models/common/random.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <QIODevice>

#include <cmath>

namespace twinbench {
namespace {

constexpr QByteArrayView passageFormat = "twinbench-passage/1\n";

QByteArray checksumOf(QByteArrayView content)
{
    return QCryptographicHash::hash(content, QCryptographicHash::Md5);
}

/// The cache never leaves its machine, so plain values are kept as they lie in memory.
template <class T>
QByteArray rawBytesOf(const std::vector<T>& values)
{
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const char*>(values.data()), static_cast<qsizetype>(values.size() * sizeof(T))};
}

template <class T>
std::vector<T> readRawValues(QDataStream& stream)
{
    QByteArray bytes;
    stream >> bytes;
    std::vector<T> values(static_cast<size_t>(bytes.size()) / sizeof(T));
    std::copy_n(bytes.constData(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
    return values;
}

/// Further digits would only make the session's file longer.
double toFourDigits(double value)
{
    return QString::number(value, 'g', 4).toDouble();
}

} // namespace

quint64 Passage::fingerprint() const
{
    quint64 hash = hashed(0, text.left(positions.empty() ? 0 : positions.back().bytes));
    for (const Position& position : positions)
        hash = hashed(hash, static_cast<quint64>(position.bytes));
    return hash;
}

QByteArray serializePassage(const Passage& passage)
{
    QByteArray content;
    QDataStream stream(&content, QIODevice::WriteOnly);
    stream << passage.kind << passage.text << rawBytesOf(passage.ids) << passage.alternatives;
    for (const Position& position : passage.positions) {
        stream << position.tokens << position.bytes << position.floorKl << position.commonFloorKl
               << position.distribution.rounding << rawBytesOf(position.distribution.alternatives);
    }
    return passageFormat.toByteArray() + checksumOf(content) + content;
}

std::optional<Passage> parsePassage(const QByteArray& bytes)
{
    const QByteArray content = bytes.mid(passageFormat.size() + checksumOf({}).size());
    if (!bytes.startsWith(passageFormat.toByteArray() + checksumOf(content)))
        return std::nullopt;
    Passage passage;
    QDataStream stream(content);
    stream >> passage.kind >> passage.text;
    passage.ids = readRawValues<int>(stream);
    stream >> passage.alternatives;
    while (!stream.atEnd() && stream.status() == QDataStream::Ok) {
        Position& position = passage.positions.emplace_back();
        stream >> position.tokens >> position.bytes >> position.floorKl >> position.commonFloorKl >>
            position.distribution.rounding;
        position.distribution.alternatives = readRawValues<Alternative>(stream);
    }
    return stream.status() == QDataStream::Ok ? std::optional(std::move(passage)) : std::nullopt;
}

PassageRecord scoreOf(const Passage& passage, const std::vector<Distribution>& predictions, int alternatives)
{
    PassageRecord record{.kind = passage.kind,
                         .fingerprint = passage.fingerprint(),
                         .alternatives = std::min(alternatives, passage.alternatives)};
    double floorSum = 0;
    for (size_t index = 0; index < passage.positions.size(); ++index) {
        const Position& position = passage.positions[index];
        if (position.distribution.isEmpty() || predictions[index].isEmpty())
            continue;
        const Divergence divergence = divergenceOf(position.distribution, predictions[index], record.alternatives);
        record.promptTokens = position.tokens;
        record.positions.push_back(static_cast<int>(index));
        record.kl.push_back(toFourDigits(divergence.kl));
        record.commonKl.push_back(
            toFourDigits(divergenceOf(position.distribution, predictions[index], commonAlternatives).kl));
        record.massCovered.push_back(toFourDigits(divergence.massCovered));
        record.sameTop.push_back(divergence.sameTop);
        floorSum += record.alternatives > commonAlternatives ? position.floorKl : position.commonFloorKl;
    }
    record.floorKl =
        record.positions.empty() ? 0 : toFourDigits(floorSum / static_cast<double>(record.positions.size()));
    return record;
}

void noteNoiseFloor(Passage& passage, const std::vector<Distribution>& secondReading)
{
    const PassageRecord own = scoreOf(passage, secondReading, passage.alternatives);
    for (size_t index = 0; index < own.positions.size(); ++index) {
        Position& position = passage.positions[static_cast<size_t>(own.positions[index])];
        position.floorKl = static_cast<float>(own.kl[index]);
        position.commonFloorKl = static_cast<float>(own.commonKl[index]);
    }
}

bool looksUntrained(const Passage& passage)
{
    // Even a tiny trained model gives some token of any text 1% somewhere.
    const float leastOfTrained = std::log(0.01F);
    return std::ranges::none_of(passage.positions, [&](const Position& position) {
        return !position.distribution.isEmpty() && position.distribution.alternatives.front().logprob > leastOfTrained;
    });
}

} // namespace twinbench
