#pragma once

// Where a text can be cut. Texts are UTF-8, and places are counted in bytes.

#include <QByteArray>

#include <optional>
#include <vector>

namespace twinbench {

/// Whether the bytes between two places are one or more whole characters, none of which is a null.
bool holdsWholeCharacters(const QByteArray& text, qsizetype from, qsizetype to);

/// Both ends move forward to the start of a character.
QByteArray sliceOfText(const QByteArray& text, qsizetype from, qsizetype to);

/// The first `count` places from `from` on at which a word or a punctuation mark ends, short of the text's own end.
/// Tokenizers split there, so the text up to such a place has the same tokens as it has within the whole.
std::vector<int> wordEnds(const QByteArray& text, qsizetype from, int count);

/// Up to the last place that `wordEnds` would find. Empty if there is none.
QByteArray withoutLastWord(const QByteArray& text);

/// The end of a block of about `size` bytes that begins at `from`. It is the start of a line where there is one, so
/// that the blocks have the same tokens one by one as together.
qsizetype endOfBlock(const QByteArray& text, qsizetype from, qsizetype size);

/// How the passages of a tier lie in the analyst's file, all in tokens.
struct FileLayout {
    int passages = 1;
    /// From the start of one passage to that of the next, where the file is long enough.
    int stride = 0;
    /// What a passage takes from the file, and the part at its end that is scored.
    int length = 0;
    int scored = 0;

    /// With fewer, two passages would score the same positions.
    qint64 leastTokens() const { return length + qint64{passages - 1} * scored; }
    qint64 mostTokens() const { return length + qint64{passages - 1} * stride; }
    /// Where a passage, counted from 1, starts in a file of at least `leastTokens`. In a short file they overlap.
    qint64 startOf(int passage, qint64 fileTokens) const;
};

} // namespace twinbench
