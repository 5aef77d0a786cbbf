#include "models/editor/typed_fields.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

#include <algorithm>

namespace twinbench {
namespace {

QString quotedWhere(const QRegularExpression& special, const QStringList& words)
{
    QStringList quoted;
    for (QString word : words)
        quoted << (word.contains(special) ? '\'' + word.replace('\'', R"('\'')") + '\'' : word);
    return quoted.join(' ');
}

} // namespace

Result<QStringList> parseArguments(const QString& typed)
{
    QStringList words;
    QChar quote;
    bool inWord = false;
    for (qsizetype index = 0; index < typed.size(); ++index) {
        const QChar letter = typed[index];
        if (letter.isSpace() && quote.isNull()) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true))
            words << QString();
        if (letter == '\\' && quote != '\'' && index + 1 < typed.size())
            words.last() += typed[++index];
        else if (quote.isNull() && (letter == '"' || letter == '\''))
            quote = letter;
        else if (!quote.isNull() && letter == quote)
            quote = QChar();
        else
            words.last() += letter;
    }
    if (!quote.isNull())
        return Error{text("A %1 is not closed.", QString(quote)), "Close it, or put a backslash before it."};
    return words;
}

QString argumentsText(const QStringList& arguments)
{
    static const QRegularExpression special(R"([\s"'\\]|^$)");
    return quotedWhere(special, arguments);
}

QString shellCommandText(const QStringList& words)
{
    static const QRegularExpression special(R"([^A-Za-z0-9_@+:,./-]|^$)");
    return quotedWhere(special, words);
}

Result<TextMap> parsePairs(const QString& typed)
{
    const auto words = parseArguments(typed);
    if (!words)
        return words.error();
    TextMap pairs;
    for (const QString& word : *words) {
        if (word.indexOf('=') < 1)
            return Error{text("“%1” is not a name with a value.", oneLine(word, 40)), "Write it like NAME=value."};
        pairs[word.section('=', 0, 0)] = word.section('=', 1);
    }
    return pairs;
}

QString pairsText(const TextMap& pairs)
{
    QStringList words;
    for (auto pair = pairs.begin(); pair != pairs.end(); ++pair)
        words << pair.key() + '=' + pair.value();
    return argumentsText(words);
}

Result<QByteArray> parseRequestFields(const QString& typed)
{
    if (typed.trimmed().isEmpty())
        return QByteArray();
    const Json json = parseJson(typed.toUtf8());
    if (!json.is_object())
        return Error{"The request fields are not a JSON object.", R"(Write them like {"num_draft_tokens": 4}.)"};
    return json.empty() ? QByteArray() : dumpJson(json);
}

Result<std::optional<double>> parseAmount(const QString& typed, const QString& unit, double most)
{
    static const QRegularExpression thousands(R"(,(?=\d{3}\b))");
    QString digits = typed.trimmed().remove(u'±');
    if (digits.endsWith(unit))
        digits.chop(unit.size());
    bool read = true;
    const double amount = typed.trimmed().isEmpty() ? 0 : digits.remove(thousands).replace(',', '.').toDouble(&read);
    if (!read || !(amount >= 0 && amount <= most))
        return Error{text("“%1” is not a number from 0 to %2.", oneLine(typed, 40), qRound64(most)),
                     "Correct it, or leave it empty."};
    return amount > 0 ? std::optional(amount) : std::nullopt;
}

Result<QList<int>> parseStreamCounts(const QString& typed)
{
    QList<int> counts;
    const QStringList words = splitList(typed);
    for (const QString& word : words.isEmpty() ? QStringList{"1"} : words) {
        const int count = word.toInt();
        if (count < 1 || count > limits::maxConcurrency) {
            return Error{text("“%1” is not a number of streams.", oneLine(word, 40)),
                         text("Choose from 1 to %1, such as 1, 4, 16.", limits::maxConcurrency)};
        }
        if (!counts.contains(count))
            counts << count;
    }
    std::sort(counts.begin(), counts.end());
    return counts;
}

} // namespace twinbench
