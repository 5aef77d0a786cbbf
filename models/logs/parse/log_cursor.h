#pragma once

#include <cstring>
#include <optional>
#include <string_view>

namespace twinbench {

/// Reads a log line from left to right. What does not match consumes nothing.
/// Regular expressions are many times too slow for a log of a gigabyte.
struct LogCursor {
    std::string_view rest;

    static bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
    char peek(size_t ahead = 0) const { return ahead < rest.size() ? rest[ahead] : '\0'; }
    bool has(std::string_view words) const { return rest.find(words) != std::string_view::npos; }

    /// Inlined, so that a literal is compared without a call: that halves the time that a log takes.
    [[gnu::always_inline]] bool sees(std::string_view words) const
    {
        return rest.size() >= words.size() && std::memcmp(rest.data(), words.data(), words.size()) == 0;
    }

    [[gnu::always_inline]] bool skip(std::string_view words)
    {
        if (!sees(words))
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

    /// Moves past the next `words`, if they begin within `reach` bytes.
    bool seek(std::string_view words, size_t reach = 1 << 16)
    {
        const size_t at = rest.substr(0, reach + words.size()).find(words);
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

    /// From `fewest` to `most` digits, with no further digit behind them.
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

    /// Under a billion, so that two can be added.
    [[gnu::always_inline]] std::optional<int> count()
    {
        const auto value = skipSpaces().digits(1, 9);
        return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
    }

    /// With a decimal point, or the comma of a server that runs in such a locale.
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

    /// Only if `unit` follows, which shows that the number is whole and not cut.
    std::optional<double> decimalAfter(std::string_view key, std::string_view unit) const
    {
        LogCursor cursor = *this;
        const auto value = cursor.seek(key) ? cursor.decimal() : std::nullopt;
        return cursor.skipSpaces().skip(unit) ? value : std::nullopt;
    }
};

} // namespace twinbench
