#include "models/quality/text_cuts.h"

#include <QString>
#include <QTextBoundaryFinder>

#include <algorithm>

namespace twinbench {
namespace {

bool isCharacterStart(const QByteArray& text, qsizetype place)
{
    return place >= text.size() || (static_cast<unsigned char>(text[place]) & 0xC0) != 0x80;
}

qsizetype nextCharacterStart(const QByteArray& text, qsizetype place)
{
    place = std::clamp<qsizetype>(place, 0, text.size());
    while (!isCharacterStart(text, place))
        ++place;
    return place;
}

} // namespace

bool holdsWholeCharacters(const QByteArray& text, qsizetype from, qsizetype to)
{
    return from < to && isCharacterStart(text, from) && isCharacterStart(text, to) &&
           !text.mid(from, to - from).contains('\0');
}

QByteArray sliceOfText(const QByteArray& text, qsizetype from, qsizetype to)
{
    const qsizetype start = nextCharacterStart(text, from);
    return text.mid(start, std::max(start, nextCharacterStart(text, to)) - start);
}

std::vector<int> wordEnds(const QByteArray& text, qsizetype from, int count)
{
    qsizetype place = nextCharacterStart(text, from);
    const QString rest = QString::fromUtf8(text.mid(place));
    QTextBoundaryFinder finder(QTextBoundaryFinder::Word, rest);
    std::vector<int> ends;
    for (qsizetype last = 0; std::ssize(ends) < count && finder.toNextBoundary() > 0; last = finder.position()) {
        const qsizetype next = finder.position();
        place += QStringView(rest).sliced(last, next - last).toUtf8().size();
        if (next == rest.size())
            break;
        // A space belongs to the word after it, and a run of punctuation is often one token.
        const QChar before = rest[next - 1];
        if (!before.isSpace() && (before.isLetterOrNumber() || rest[next] == ' '))
            ends.push_back(static_cast<int>(place));
    }
    return ends;
}

QByteArray withoutLastWord(const QByteArray& text)
{
    const std::vector<int> ends = wordEnds(text, 0, static_cast<int>(text.size()));
    return text.left(ends.empty() ? 0 : ends.back());
}

qsizetype endOfBlock(const QByteArray& text, qsizetype from, qsizetype size)
{
    const qsizetype limit = from + size;
    for (qsizetype place = limit; limit < text.size() && place > from + size / 2; --place) {
        if (text[place - 1] == '\n' && !QChar::isSpace(static_cast<unsigned char>(text[place])))
            return place;
    }
    return nextCharacterStart(text, limit);
}

qint64 FileLayout::startOf(int passage, qint64 fileTokens) const
{
    return passages < 2 ? 0 : (std::min(fileTokens, mostTokens()) - length) * (passage - 1) / (passages - 1);
}

} // namespace twinbench
