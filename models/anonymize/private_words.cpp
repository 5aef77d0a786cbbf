#include "models/anonymize/private_words.h"

#include "models/plan/vocabulary.h"

#include <algorithm>

namespace twinbench {
namespace {

QString replaceMatches(const QString& words, const QRegularExpression& pattern, Aliases& aliases)
{
    QString kept;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(words)) {
        kept += words.mid(done, match.capturedStart() - done) + aliases.removed(match.captured());
        done = match.capturedEnd();
    }
    return kept + words.mid(done);
}

} // namespace

QString Aliases::of(const QString& kind, const QString& original)
{
    QHash<QString, int>& numbers = m_numbers[kind];
    if (!numbers.contains(original))
        numbers.insert(original, static_cast<int>(numbers.size()) + 1);
    return kind + '-' + QString::number(numbers[original]);
}

QString Aliases::removed(const QString& original)
{
    return '<' + of("removed", lastPathPart(original)) + '>';
}

void PrivateWords::addName(const QString& name)
{
    // "studio-a.local" is also written without its domain.
    for (const QString& word : {name.trimmed(), name.section('.', 0, 0).trimmed()}) {
        const bool hasLetter = std::any_of(word.begin(), word.end(), [](QChar letter) { return letter.isLetter(); });
        if (word.size() >= 2 && word.size() <= 100 && hasLetter && !m_names.contains(word, Qt::CaseInsensitive)) {
            m_names << word;
            m_pattern.reset();
        }
    }
}

void PrivateWords::learnFrom(const QString& words)
{
    static const QRegularExpression named(
        R"((?|/(?:Users|home)/([^/\s"']+)|(?<!\S)([\w.-]+)@(?=[\w.-]+(?!\S))|(?:://|(?<=\w)@)([a-z][\w.-]*)))",
        QRegularExpression::CaseInsensitiveOption);
    // "qwen3@q4_k_m" is how LM Studio names a quant.
    if (const QString after = words.section('@', -1);
        words.contains('@') && publicValue(after, [](const QString&) { return QString(); }) == after)
        return;
    for (const QRegularExpressionMatch& match : named.globalMatch(words))
        addName(match.captured(1));
}

QString PrivateWords::cleaned(const QString& label, Aliases& aliases)
{
    if (m_names.isEmpty())
        return withoutAddresses(label, aliases);
    if (!m_pattern) {
        std::sort(m_names.begin(), m_names.end(),
                  [](const QString& a, const QString& b) { return a.size() > b.size(); });
        QStringList choices;
        for (const QString& name : std::as_const(m_names))
            choices << QRegularExpression::escape(name);
        m_pattern.emplace(R"((?<![\p{L}\d])(?:)" + choices.join('|') + R"()s?(?!\p{L}))",
                          QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption);
    }
    return replaceMatches(withoutAddresses(label, aliases), *m_pattern, aliases);
}

QString withoutAddresses(const QString& words, Aliases& aliases)
{
    static const QRegularExpression address(
        R"([a-z]+://\S+|(?<![^\s=:,("'])(?:~|\.{0,2})/\S+|[a-z]:\\\S+|[^\s=/]+(?:/[^\s/]+){2,}|[^\s=]+@[a-z][\w.-]*|)"
        R"((?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?(?![\d.])|(?:[0-9a-f]{0,4}:){3,}[0-9a-f]{1,4}|[0-9a-f]{0,4}::[0-9a-f:]+|)"
        R"([\w-]+(?:\.[\w-]+)*\.(?:local|lan|home|internal|corp|com|net|org|io|dev|ai|edu|example)\b(?::\d+)?)",
        QRegularExpression::CaseInsensitiveOption);
    return replaceMatches(words.left(1000), address, aliases);
}

} // namespace twinbench
