#include "models/common/text.h"

#include <QLocale>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace twinbench {
namespace {

constexpr const char* unknownMark = "–";

int editDistance(const QString& a, const QString& b)
{
    std::vector<int> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const QChar letter : a) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b.size(); ++j) {
            const int best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

} // namespace

QString grouped(qint64 value)
{
    static const QLocale english(QLocale::English, QLocale::UnitedStates);
    return english.toString(value);
}

QString significant(std::optional<double> value)
{
    if (!value || !std::isfinite(*value))
        return unknownMark;
    if (*value == 0)
        return "0";
    const double rounded = QString::number(*value, 'g', 3).toDouble();
    if (std::abs(rounded) >= 1e15)
        return QString::number(rounded, 'g', 3);
    if (std::abs(rounded) >= 100)
        return grouped(std::llround(rounded));
    return QString::number(rounded, 'f', 2 - static_cast<int>(std::floor(std::log10(std::abs(rounded)))));
}

QString durationText(std::optional<double> milliseconds)
{
    if (!milliseconds)
        return unknownMark;
    if (*milliseconds < 999.5)
        return significant(milliseconds) + " ms";
    if (*milliseconds < 120'000)
        return significant(*milliseconds / 1000) + " s";
    return significant(*milliseconds / 60'000) + " min";
}

QString roughDuration(double seconds)
{
    if (seconds < 89.5)
        return text("%1 s", std::max(1LL, std::llround(seconds)));
    const long long minutes = std::llround(seconds / 60);
    if (minutes < 60)
        return text("%1 min", minutes);
    return text("%1 h %2 min", minutes / 60, QString::number(minutes % 60).rightJustified(2, '0'));
}

QString sizeText(std::optional<qint64> bytes)
{
    if (!bytes)
        return unknownMark;
    const auto size = static_cast<double>(*bytes);
    if (size >= 999.5e6)
        return significant(size / 1e9) + " GB";
    return size >= 999.5e3 ? significant(size / 1e6) + " MB" : significant(size / 1e3) + " kB";
}

QString percentText(double share)
{
    return QString::number(share * 100, 'g', 3) + '%';
}

QString measuredPercentText(std::optional<double> share)
{
    return share ? significant(*share * 100) + '%' : unknownMark;
}

QString wholePercentText(double share)
{
    return grouped(std::llround(share * 100)) + '%';
}

QString capitalized(const QString& words)
{
    return words.left(1).toUpper() + words.mid(1);
}

QString counted(qint64 count, const QString& noun)
{
    return text("%1 %2%3", count, noun, count == 1 ? "" : noun.endsWith("ch") || noun.endsWith("ss") ? "es" : "s");
}

bool isControlCharacter(QChar letter)
{
    // The embeddings, overrides and isolates of bidirectional text. Right-to-left letters need none of them.
    const char16_t code = letter.unicode();
    return letter.category() == QChar::Other_Control || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

QString oneLine(const QString& text, int limit)
{
    QString line = text.left(qsizetype{limit} * 8);
    for (QChar& letter : line) {
        if (isControlCharacter(letter) || letter.isNonCharacter())
            letter = ' ';
    }
    line = line.simplified();
    return line.size() > limit ? line.left(limit - 1) + "…" : line;
}

std::optional<QString> nearestWord(const QString& word, const QStringList& candidates)
{
    std::optional<QString> nearest;
    int best = word.size() > 4 ? 3 : 2;
    for (const QString& candidate : candidates) {
        const int distance = editDistance(word.left(100).toLower(), candidate.toLower());
        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

} // namespace twinbench
