#include "models/prompts/prompt.h"

#include "models/common/random.h"

#include <QStringList>

#include <algorithm>

namespace twinbench {
namespace {

// Stored salts regenerate prompts from these, so neither the words nor the cue may change.
const QStringList& commonWords()
{
    static const QStringList words =
        QString(
            "time year people way day man thing woman life child world school state family student group country "
            "problem hand part place case week company system program question work government number night point home "
            "water room mother area money story fact month lot right study book eye job word business issue side kind "
            "head house service friend father power hour game line end member law car city community name president "
            "team minute idea kid body information back parent face others level office door health person art war "
            "history party result change morning reason research girl guy moment air teacher force education foot boy "
            "age policy process music market sense nation plan college interest death experience effect use class "
            "control care field development role effort rate heart show leader light voice wife police mind price "
            "report decision son view town road arm difference value building action model season society tax director "
            "position player record paper space ground form event official matter center couple site project activity "
            "star table need court oil situation cost industry figure street image phone data picture practice piece "
            "land product doctor wall patient worker news test movie north love support technology step baby computer "
            "type attention film tree source hair window evidence population truth song energy period course summer "
            "plant term letter condition choice rule daughter south husband floor campaign material economy hospital "
            "church risk fire future defense security bank west sport board subject officer rest behavior performance "
            "top goal second bed order author blood agency nature color store sound movement page race series ")
            .split(' ', Qt::SkipEmptyParts);
    return words;
}

constexpr const char* writingCue = "\n\nA very long story that uses all these words:\nOnce upon a time";
constexpr int cueWords = 16;

/// Each word has a space in front, so that it makes the same tokens wherever the shuffle puts it.
QString shuffledBag(quint64 salt, int count)
{
    const QStringList& words = commonWords();
    std::vector<quint8> bag(std::max(0, count));
    for (size_t index = 0; index < bag.size(); ++index)
        bag[index] = static_cast<quint8>(index % words.size());
    Random(salt).shuffle(bag);
    QString text;
    for (const quint8 word : bag)
        text += ' ' + words[word];
    return text;
}

QString wholeCharacters(QString cut)
{
    if (!cut.isEmpty() && cut.front().isLowSurrogate())
        cut.remove(0, 1);
    if (!cut.isEmpty() && cut.back().isHighSurrogate())
        cut.chop(1);
    return cut;
}

/// mlx_lm.server drops the space in front of a reply's first word, which would then join the prompt's last.
QString withItsSpace(const QString& reply, const QString& before)
{
    const auto isLatinWord = [](QChar letter) { return letter.isLetter() && letter.script() == QChar::Script_Latin; };
    const bool joins =
        !reply.isEmpty() && !before.isEmpty() && isLatinWord(reply.front()) && isLatinWord(before.back());
    return joins ? ' ' + reply : reply;
}

} // namespace

void appendExchange(Prompt& whole, const Prompt& added, const Generated& reply)
{
    if (whole.kind == PromptKind::TokenIds) {
        whole.ids.insert(whole.ids.end(), added.ids.begin(), added.ids.end());
        whole.ids.insert(whole.ids.end(), reply.ids.begin(), reply.ids.end());
    } else if (whole.kind == PromptKind::Chat && !reply.text.isEmpty()) {
        whole.earlierMessages << std::exchange(whole.text, {}) + added.text << QString::fromUtf8(reply.text);
    } else {
        whole.text += added.text;
        whole.text += withItsSpace(QString::fromUtf8(reply.text), whole.text);
    }
}

IdRange ordinaryIds(std::optional<int> vocabularySize)
{
    const int size = vocabularySize.value_or(32'000);
    return size >= 4000 ? IdRange{1000, size / 10 * 9} : IdRange{size / 4, size};
}

std::vector<int> idPrompt(quint64 salt, int count, IdRange range)
{
    Random random(salt);
    std::vector<int> ids(count);
    for (int& id : ids)
        id = range.first + static_cast<int>(random.below(range.end - range.first));
    return ids;
}

QString wordPrompt(quint64 salt, int words, int followUpWords)
{
    const QString prompt = shuffledBag(salt, words) + writingCue;
    return followUpWords > 0 ? prompt + shuffledBag(~salt, followUpWords - cueWords) + writingCue : prompt;
}

QString wordRun(quint64 salt, int words, bool endsInCue)
{
    endsInCue = endsInCue && words > cueWords;
    const QStringList& choices = commonWords();
    Random random(salt);
    QString run;
    for (int count = endsInCue ? cueWords : 0; count < words; ++count)
        run.append(' ').append(choices[random.below(static_cast<quint32>(choices.size()))]);
    return endsInCue ? run + writingCue : run;
}

QString filePrompt(quint64 salt, const QString& source, int characters)
{
    constexpr int saltWords = 20;
    return shuffledBag(salt, saltWords) + "\n\n" + wholeCharacters(source.left(characters));
}

QString fileTurn(quint64 salt, const QString& source, int from, int characters)
{
    constexpr int saltWords = 2;
    return shuffledBag(salt, saltWords) + ' ' + wholeCharacters(source.mid(from, characters));
}

} // namespace twinbench
