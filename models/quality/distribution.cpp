#include "models/quality/distribution.h"

#include "models/common/random.h"

#include <QHash>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace twinbench {
namespace {

using Alternatives = std::span<const Alternative>;

bool hasIds(const Distribution& distribution)
{
    return distribution.alternatives.front().id != Alternative::noId;
}

bool hasSpellings(const Distribution& distribution)
{
    return std::ranges::any_of(distribution.alternatives,
                               [](const Alternative& token) { return token.spelling != Alternative::noSpelling; });
}

/// 0 for a token that cannot be matched.
quint32 keyOf(const Alternative& token, bool byId)
{
    return byId ? static_cast<quint32>(token.id + 1) : token.spelling;
}

/// Null for a key that several tokens have, which therefore names none of them.
QHash<quint32, const Alternative*> byKey(Alternatives tokens, bool byId)
{
    QHash<quint32, const Alternative*> found;
    found.reserve(std::ssize(tokens));
    for (const Alternative& token : tokens) {
        if (const quint32 key = keyOf(token, byId); key != 0)
            found.insert(key, found.contains(key) ? nullptr : &token);
    }
    return found;
}

double massOf(Alternatives tokens)
{
    double mass = 0;
    for (const Alternative& token : tokens)
        mass += std::exp(double{token.logprob});
    return mass;
}

/// What the listed and the unlisted tokens add up to. That is 1, unless rounding has left the unlisted ones no room.
double totalMass(Alternatives tokens)
{
    constexpr double leastUnlisted = 1e-7;
    return std::max(1.0, massOf(tokens) + std::max(leastUnlisted, std::exp(double{tokens.back().logprob}) / 100));
}

double relativeEntropy(double p, double q)
{
    constexpr double leastMass = 1e-12;
    return p > 0 ? p * std::log(p / std::max(q, leastMass)) : 0;
}

} // namespace

quint32 spellingOf(const QByteArray& bytes)
{
    return bytes.isEmpty() ? Alternative::noSpelling : std::max(1U, static_cast<quint32>(hashed(0, bytes)));
}

QByteArray bytesOfVocabularyEntry(const QString& entry)
{
    if (entry.size() == 6 && entry.startsWith("<0x") && entry.endsWith('>'))
        return QByteArray::fromHex(entry.mid(3, 2).toLatin1());
    // Byte-level vocabularies write a printable byte as itself, and number the others from U+0100.
    static const QHash<QChar, char> byteOfLetter = [] {
        QHash<QChar, char> bytes;
        char16_t standIn = 0x100;
        for (char16_t byte = 0; byte < 0x100; ++byte) {
            const bool isPrintable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
            bytes[isPrintable ? byte : standIn++] = static_cast<char>(byte);
        }
        return bytes;
    }();
    QByteArray bytes;
    for (const QChar letter : entry) {
        if (!byteOfLetter.contains(letter))
            return QString(entry).replace(u'▁', ' ').toUtf8();
        bytes += byteOfLetter[letter];
    }
    return bytes;
}

Distribution Distribution::of(std::vector<Alternative> alternatives)
{
    // Rounding can lift a certain token a little above 0.
    constexpr float highest = 0.01F;
    std::erase_if(alternatives,
                  [](const Alternative& token) { return !std::isfinite(token.logprob) || token.logprob > highest; });
    std::stable_sort(alternatives.begin(), alternatives.end(), [](const Alternative& a, const Alternative& b) {
        return std::pair(-a.logprob, a.id) < std::pair(-b.logprob, b.id);
    });
    return {std::move(alternatives)};
}

Distribution Distribution::ofRounded(std::vector<Alternative> alternatives)
{
    Distribution distribution = of(std::move(alternatives));
    quint32 usedBits = 0;
    for (const Alternative& token : distribution.alternatives)
        usedBits |= std::bit_cast<quint32>(token.logprob);
    // The sum that the logits are divided by has a logarithm of up to about 32. This is half its last place.
    constexpr float ofBfloat16 = 1.0F / 16;
    constexpr float ofFloat16 = 1.0F / 128;
    const int unusedBits = std::countr_zero(usedBits);
    distribution.rounding = unusedBits >= 16 ? ofBfloat16 : unusedBits >= 13 ? ofFloat16 : 0;
    return distribution;
}

Divergence divergenceOf(const Distribution& reference, const Distribution& other, int count)
{
    const auto firstOf = [&](const Distribution& distribution) {
        return Alternatives(distribution.alternatives).first(std::min<size_t>(count, distribution.alternatives.size()));
    };
    const Alternatives own = firstOf(reference);
    const Alternatives others = firstOf(other);
    const bool byId = hasIds(reference) && hasIds(other);
    const auto ownByKey = byKey(own, byId);
    const auto othersByKey = byKey(others, byId);

    double ownShared = 0;
    double otherShared = 0;
    double logRatios = 0;
    for (const Alternative& token : own) {
        const Alternative* match = othersByKey.value(keyOf(token, byId));
        if (!match || !ownByKey.value(keyOf(token, byId)))
            continue;
        const double probability = std::exp(double{token.logprob});
        ownShared += probability;
        otherShared += std::exp(double{match->logprob});
        logRatios += probability * (double{token.logprob} - double{match->logprob});
    }
    // By the chain rule: how the two divide the shared tokens' mass among them, and how much mass they give them. Only
    // the second part feels a shift of all log-probabilities, so rounding gets the benefit of the doubt there.
    const double covered = ownShared / totalMass(own);
    const double withinShared =
        ownShared > 0 && otherShared > 0 ? logRatios / ownShared - std::log(ownShared / otherShared) : 0;
    const double doubt = std::exp(double{reference.rounding + other.rounding});
    const double otherCovered = otherShared / totalMass(others);
    const double nearest = std::clamp(covered, otherCovered / doubt, otherCovered * doubt);
    const double kl =
        covered * withinShared + relativeEntropy(covered, nearest) + relativeEntropy(1 - covered, 1 - nearest);
    return {std::max(0.0, kl), covered, keyOf(own.front(), byId) == keyOf(others.front(), byId)};
}

bool canMatchTokens(const Distribution& a, const Distribution& b)
{
    return (hasIds(a) && hasIds(b)) || (hasSpellings(a) && hasSpellings(b));
}

void VocabularyMatch::add(const Distribution& a, const Distribution& b)
{
    if (!hasIds(a) || !hasIds(b))
        return;
    const auto bySpelling = byKey(b.alternatives, false);
    for (const Alternative& token : a.alternatives) {
        if (const Alternative* match = bySpelling.value(token.spelling)) {
            ++shared;
            clashing += match->id != token.id;
        }
    }
}

bool VocabularyMatch::showsOtherVocabulary() const
{
    constexpr int fewestClashes = 5;
    return clashing >= fewestClashes && clashing * 5 > shared;
}

} // namespace twinbench
