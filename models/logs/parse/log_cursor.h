#pragma once

#include <cstring>
#include <optional>
#include <string_view>

namespace twinbench {

/// Reads a log line from left to right. A call that finds no match consumes nothing.
/// Regular expressions would be many times too slow for a log of a gigabyte.
struct LogCursor {
    std::string_view rest;

    static bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
    char peek(size_t ahead = 0) const { return ahead < rest.size() ? rest[ahead] : '\0'; }
    bool contains(std::string_view words) const { return rest.find(words) != std::string_view::npos; }

    /// Whether the rest begins with `words`. Forced inline, so that a literal is compared without a call, which halves
    /// the time to read a log.
    [[gnu::always_inline]] bool startsWith(std::string_view words) const
    {
        return rest.size() >= words.size() && std::memcmp(rest.data(), words.data(), words.size()) == 0;
    }

    [[gnu::always_inline]] bool skip(std::string_view words)
    {
        if (!startsWith(words))
            return false;
        rest.remove_prefix(words.size());
        return true;
    }

    LogCursor& skipSpaces()
    {
        while (peek() == ' ' || peek() == '\t')
            rest.remove_prefix(1);
        return *this;
    }

    /// Moves past the next `words`, if they begin within `within` bytes.
    bool seek(std::string_view words, size_t within = 1 << 16)
    {
        const size_t at = rest.substr(0, within + words.size()).find(words);
        if (at == std::string_view::npos)
            return false;
        rest.remove_prefix(at + words.size());
        return true;
    }

    std::string_view until(char end)
    {
        const std::string_view part = rest.substr(0, rest.find(end));
        rest.remove_prefix(part.size());
        return part;
    }

    /// Reads a number of `fewest` to `most` digits. Fails if a further digit follows.
    [[gnu::always_inline]] std::optional<long long> digits(size_t fewest, size_t most)
    {
        long long value = 0;
        size_t length = 0;
        for (; length < most && isDigit(peek(length)); ++length)
            value = value * 10 + (rest[length] - '0');
        if (length < fewest || isDigit(peek(length)))
            return std::nullopt;
        rest.remove_prefix(length);
        return value;
    }

    /// Reads a whole number of at most nine digits, so that the sum of two fits in an int.
    [[gnu::always_inline]] std::optional<int> count()
    {
        const auto value = skipSpaces().digits(1, 9);
        return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
    }

    /// Reads a number with a decimal point, or with the decimal comma that servers print in some locales.
    std::optional<double> decimal()
    {
        const auto whole = skipSpaces().digits(1, 10);
        return whole ? std::optional(static_cast<double>(*whole) + fraction().value_or(0)) : std::nullopt;
    }

    std::optional<double> fraction()
    {
        if ((peek() != '.' && peek() != ',') || !isDigit(peek(1)))
            return std::nullopt;
        double value = 0;
        double scale = 1;
        for (rest.remove_prefix(1); isDigit(peek()); rest.remove_prefix(1)) {
            if (scale < 1e12) {
                value = value * 10 + (peek() - '0');
                scale *= 10;
            }
        }
        return value / scale;
    }

    std::optional<int> countAfter(std::string_view key) const
    {
        LogCursor cursor = *this;
        return cursor.seek(key) ? cursor.count() : std::nullopt;
    }

    /// The number after `key`, but only if `unit` follows it: that shows that the line was not cut off inside the
    /// number.
    std::optional<double> decimalAfter(std::string_view key, std::string_view unit) const
    {
        LogCursor cursor = *this;
        const auto value = cursor.seek(key) ? cursor.decimal() : std::nullopt;
        return cursor.skipSpaces().skip(unit) ? value : std::nullopt;
    }
};

} // namespace twinbench
