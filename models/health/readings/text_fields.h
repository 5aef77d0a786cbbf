#pragma once

#include <QString>

#include <optional>

namespace twinbench {

/// The first group of the first match, with ^ and $ at every line. Empty if nothing matches.
QString capturedIn(const QString& text, const QString& pattern);

/// The text as a number. None if it is no number, is negative, or is too large to store.
std::optional<double> readingOf(const QString& text);

inline std::optional<double> numberIn(const QString& text, const QString& pattern)
{
    return readingOf(capturedIn(text, pattern));
}

template <class T = double>
std::optional<T> scaled(std::optional<double> value, double factor = 1)
{
    return value ? std::optional(static_cast<T>(*value * factor)) : std::nullopt;
}

} // namespace twinbench
