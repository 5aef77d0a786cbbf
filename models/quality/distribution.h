#pragma once

#include <QByteArray>
#include <QString>

#include <vector>

namespace twinbench {

/// One token that a model considers for the next place. Servers name it by its id, by its bytes, or by both.
struct Alternative {
    static constexpr qint32 noId = -1;
    static constexpr quint32 noSpelling = 0;

    qint32 id = noId;
    /// See `spellingOf`.
    quint32 spelling = noSpelling;
    float logprob = 0;

    bool operator==(const Alternative&) const = default;
};

/// A hash of a token's bytes. `noSpelling` for a token that has none, such as the end of a text.
quint32 spellingOf(const QByteArray& bytes);

/// The bytes of a token as a vocabulary writes it: " the" for "Ġthe" or "▁the", and a line break for "<0x0A>".
QByteArray bytesOfVocabularyEntry(const QString& entry);

/// The likeliest next tokens at one position.
struct Distribution {
    /// The likeliest first. Empty if the server told none.
    std::vector<Alternative> alternatives;
    /// By how much the server's number format may have shifted all the log-probabilities together.
    float rounding = 0;

    /// Drops what is no log-probability, and sorts. Of two equals the lower id comes first, as in greedy decoding.
    static Distribution of(std::vector<Alternative> alternatives);
    /// The same for a server that computes in the model's own number format, which may be as coarse as bfloat16.
    static Distribution ofRounded(std::vector<Alternative> alternatives);

    bool isEmpty() const { return alternatives.empty(); }
    bool operator==(const Distribution&) const = default;
};

struct Divergence {
    /// In nats. It counts the tokens that both lists hold, and all the others as one, so it is never above the KL
    /// divergence over the whole vocabulary.
    double kl = 0;
    /// The reference's probability of the tokens that both lists hold.
    double massCovered = 0;
    bool sameTop = false;
};

/// Of `other` from `reference`, by the first `count` alternatives of each. Neither may be empty.
Divergence divergenceOf(const Distribution& reference, const Distribution& other, int count);

/// False if one server names tokens only by id and the other only by bytes.
bool canMatchTokens(const Distribution& a, const Distribution& b);

/// Of the tokens that two lists spell alike, how many there are, and how many of them have different ids.
struct VocabularyMatch {
    int shared = 0;
    int clashing = 0;

    void add(const Distribution& a, const Distribution& b);
    /// A few clashes are no proof, since a vocabulary can hold the same bytes twice.
    bool showsOtherVocabulary() const;
};

} // namespace twinbench
