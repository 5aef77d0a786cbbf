#include "models/logs/parse/log_stamp.h"

#include <chrono>

namespace twinbench {
namespace {

std::optional<double> midnightOf(long long year, long long month, long long day)
{
    if (year < 1970 || month < 1 || month > 12 || day < 1 || day > 31)
        return std::nullopt;
    const std::chrono::sys_days date =
        std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
    return static_cast<double>(date.time_since_epoch().count()) * 86'400;
}

std::optional<int> readZone(LogCursor& cursor)
{
    if (cursor.skip("Z"))
        return 0;
    LogCursor at = cursor;
    const int sign = at.skip("+") ? 1 : at.skip("-") ? -1 : 0;
    auto offset = sign != 0 ? at.digits(4, 4) : std::nullopt;
    if (const auto hours = sign != 0 && !offset ? at.digits(2, 2) : std::nullopt)
        offset = *hours * 100 + (at.skip(":") ? at.digits(2, 2).value_or(0) : 0);
    if (!offset)
        return std::nullopt;
    cursor = at;
    return sign * static_cast<int>(*offset / 100 * 3600 + *offset % 100 * 60);
}

std::optional<long long> readMonthName(LogCursor& at)
{
    const size_t index = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(at.rest.substr(0, 3));
    if (at.rest.size() < 3 || index == std::string_view::npos || index % 3 != 0)
        return std::nullopt;
    at.rest.remove_prefix(3);
    return index / 3 + 1;
}

/// "23/May/2026 ".
LogStamp readAccessDate(LogCursor& at)
{
    const auto day = at.digits(2, 2);
    const auto month = day && at.skip("/") ? readMonthName(at) : std::nullopt;
    const auto year = month && at.skip("/") ? at.digits(4, 4) : std::nullopt;
    const auto midnight = year && at.skip(" ") ? midnightOf(*year, *month, *day) : std::nullopt;
    return midnight ? LogStamp{LogClock::dated, *midnight} : LogStamp();
}

/// Reads the date, if there is one, and leaves the cursor at the time of day.
LogStamp readDate(LogCursor& at)
{
    if (at.peek(2) == ':')
        return {LogClock::timeOfDay};
    if (at.peek(2) == '/' && at.peek(6) == '/')
        return readAccessDate(at);
    std::optional<long long> year;
    std::optional<long long> month;
    if (LogCursor::isDigit(at.peek())) {
        year = at.digits(4, 4);
        if (year && !at.skip("-") && !at.skip("/"))
            return {};
        month = at.digits(2, 2);
        if (!at.skip("-") && !at.skip("/"))
            return {};
    } else if (at.peek(3) == ' ') {
        month = readMonthName(at);
        at.skipSpaces();
    }
    const auto day = at.digits(1, 2);
    const auto midnight = month && day ? midnightOf(year.value_or(yearOfYearlessLogs), *month, *day) : std::nullopt;
    if (!midnight || !(at.skip("T") || at.skip(" - ") || at.skip(" ")))
        return {};
    return {year ? LogClock::dated : LogClock::yearless, *midnight};
}

} // namespace

LogStamp readLogStamp(LogCursor& cursor)
{
    LogCursor at = cursor;
    if (at.peek(10) == '.' && at.digits(10, 10))
        return {LogClock::dated, *cursor.decimal(), 0, false};
    LogStamp stamp = readDate(at);
    const auto hour = stamp ? at.digits(2, 2) : std::nullopt;
    const auto minute = hour && at.skip(":") ? at.digits(2, 2) : std::nullopt;
    const auto second = minute && at.skip(":") ? at.digits(2, 2) : std::nullopt;
    if (!second || *hour > 23 || *minute > 59 || *second > 60)
        return {};
    const auto fraction = at.fraction();
    stamp.seconds += static_cast<double>(*hour * 3600 + *minute * 60 + *second) + fraction.value_or(0);
    stamp.isCoarse = !fraction;
    stamp.zone = readZone(at);
    cursor = at;
    return stamp;
}

std::optional<double> readLogUptime(LogCursor& cursor)
{
    LogCursor at = cursor;
    const auto minutes = at.digits(1, 7);
    const auto seconds = minutes && at.skip(".") ? at.digits(2, 2) : std::nullopt;
    const auto millis = seconds && at.skip(".") ? at.digits(3, 3) : std::nullopt;
    const auto micros = millis && at.skip(".") ? at.digits(3, 3) : std::nullopt;
    // A log level must follow. That distinguishes an uptime from an IP address such as 10.20.100.200.
    const char level = at.peek(1);
    if (!micros || !at.skip(" ") || (level != 'I' && level != 'W' && level != 'E' && level != 'D'))
        return std::nullopt;
    cursor = at;
    return static_cast<double>(((*minutes * 60 + *seconds) * 1000 + *millis) * 1000 + *micros) / 1e6;
}

std::optional<double> readGoDuration(LogCursor& cursor)
{
    static constexpr std::pair<std::string_view, double> units[]{{"ns", 1e-6}, {"µs", 1e-3}, {"ms", 1},
                                                                 {"s", 1e3},   {"m", 60e3},  {"h", 3600e3}};
    std::optional<double> total;
    while (const auto value = cursor.decimal()) {
        double scale = 0;
        for (const auto& [unit, milliseconds] : units) {
            if (scale == 0 && cursor.skip(unit))
                scale = milliseconds;
        }
        if (scale == 0)
            return std::nullopt;
        total = total.value_or(0) + *value * scale;
    }
    return total;
}

} // namespace twinbench
