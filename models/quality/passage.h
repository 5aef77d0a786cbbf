#pragma once

#include "models/quality/distribution.h"
#include "models/records/passage_record.h"

#include <optional>

namespace twinbench {

/// A place in a passage at which the next token is predicted.
struct Position {
    /// The tokens before it, as the reference counts them.
    int tokens = 0;
    /// The bytes before it.
    int bytes = 0;
    /// The reference's. Empty where it told none.
    Distribution distribution;
    /// The KL divergence of the reference's second reading, with all alternatives and with `commonAlternatives`.
    float floorKl = 0;
    float commonFloorKl = 0;

    bool operator==(const Position&) const = default;
};

/// A text with the reference's predictions near its end. The cache holds it for the other rows; a session never does.
struct Passage {
    TextKind kind = TextKind::Own;
    /// UTF-8.
    QByteArray text;
    /// Empty if the reference's server does not tell its tokens.
    std::vector<int> ids;
    /// How many the reference's server was asked for.
    int alternatives = 0;
    std::vector<Position> positions;
    /// A few positions just before those, which only the reference's second reading goes through. They are not cached.
    std::vector<Position> runUp;

    quint64 fingerprint() const;
    bool operator==(const Passage&) const = default;
};

QByteArray serializePassage(const Passage& passage);
/// None if the bytes are damaged, or of another release.
std::optional<Passage> parsePassage(const QByteArray& bytes);

/// The record of a row's predictions, which has one for each of the passage's positions, held against the reference's.
/// Empty ones are passed over. The caller adds which cell and passage it is of.
PassageRecord scoreOf(const Passage& passage, const std::vector<Distribution>& predictions, int alternatives);

/// Notes at each position how far the reference's second reading lies from its first.
void noteNoiseFloor(Passage& passage, const std::vector<Distribution>& secondReading);

/// Whether the reference finds next to no token likelier than the rest, as a model with random weights does.
bool looksUntrained(const Passage& passage);

} // namespace twinbench
