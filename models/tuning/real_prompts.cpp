#include "models/tuning/real_prompts.h"

#include "models/quality/starts.h"

#include <algorithm>

namespace twinbench {
namespace {

QString stretchOfOwnText(const QString& whole, int characters, int number)
{
    // Longer than most sentences, and a prime, so that the numbers do not soon come round to the same place.
    constexpr qint64 stride = 307;
    const qint64 spare = std::max<qint64>(1, whole.size() - characters);
    return whole.mid((number + 1) * stride % spare, characters);
}

QString fillerWithStart(const QString& filler, int characters, int number)
{
    // Once all starts are used, they come round again and break off a few words earlier.
    constexpr int cutCount = 12;
    constexpr int wordsPerCut = 2;
    const int droppedWords = number / builtInStartCount % cutCount * wordsPerCut;
    const QString start = "\n\n" + QString::fromUtf8(builtInStart(number + 1).own).section(' ', 0, -1 - droppedWords);
    return filler.left(std::max<qsizetype>(0, characters - start.size())) + start.right(characters);
}

} // namespace

Prompt realPrompt(const PromptMaker& maker, bool isOwnText, quint64 salt, int characters, int number)
{
    const QString source = (isOwnText ? stretchOfOwnText : fillerWithStart)(maker.ownText, characters, number);
    return {maker.kind, {}, filePrompt(salt, source, characters)};
}

} // namespace twinbench
