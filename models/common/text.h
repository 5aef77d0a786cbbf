#pragma once

#include <QString>
#include <QStringList>

#include <concepts>
#include <optional>

namespace twinbench {

/// 1234567 as "1,234,567", in any locale.
QString grouped(qint64 value);

/// Three significant digits ("0.0312", "31.2", "1,230"), or a dash when unknown.
QString significant(std::optional<double> value);

/// "412 ms", "3.21 s" or "12.4 min", or a dash when unknown.
QString durationText(std::optional<double> milliseconds);

/// A rough span for progress lines: "40 s", "12 min", "2 h 05 min".
QString roughDuration(double seconds);

/// "19.9 GB" or "18.8 MB" in decimal units, as Finder shows sizes.
QString sizeText(std::optional<qint64> bytes);

/// A share as a percentage to three significant digits. This one drops trailing zeros, as suits a setting: "3%".
QString percentText(double share);
/// This one keeps them, as suits a measurement: "3.00%", or a dash when unknown.
QString measuredPercentText(std::optional<double> share);
/// "87%".
QString wholePercentText(double share);

/// With its first letter in upper case.
QString capitalized(const QString& words);

/// "1 trial", "3 trials".
QString counted(qint64 count, const QString& noun);

/// Whether it commands a terminal or turns the text after it around, instead of being shown.
bool isControlCharacter(QChar letter);

/// Text from a file or server made safe for one line of a terminal or message, cut to `limit` characters.
QString oneLine(const QString& text, int limit = 300);

/// The candidate nearest to a mistyped word, if any is near.
std::optional<QString> nearestWord(const QString& word, const QStringList& candidates);

namespace detail {
inline QString asText(const QString& value)
{
    return value;
}

template <std::integral T>
QString asText(T value)
{
    return grouped(static_cast<qint64>(value));
}

inline QString asText(double value)
{
    return significant(value);
}
} // namespace detail

/// Fills %1, %2… in one pass, so a "%1" inside a user's text stays as it is. Numbers are formatted for people.
template <class... Args>
QString text(const char* pattern, const Args&... args)
{
    return QString::fromUtf8(pattern).arg(detail::asText(args)...);
}

} // namespace twinbench
