#include "models/logs/analysis/log_scope.h"

#include "models/common/text.h"
#include "models/logs/parse/log_stamp.h"

#include <QRegularExpression>

#include <cmath>
#include <limits>

namespace twinbench {
namespace {

Result<LogCut> cutAtRestart(const ServerLog& log, const LogAxis& axis, const QString& number)
{
    const std::vector<size_t> restarts = logRestarts(log);
    if (restarts.empty())
        return Error{"The log shows no restart.", "Split it at a time, or compare it with an earlier log."};
    const size_t chosen = number.isEmpty() ? restarts.size() : number.toUInt();
    if (chosen < 1 || chosen > restarts.size())
        return Error{text("The log shows %1.", counted(std::ssize(restarts), "restart")),
                     text("Choose from restart:1 to restart:%1.", QString::number(restarts.size()))};
    const size_t index = restarts[chosen - 1];
    return LogCut{axis.startOf(index), log.runs[index].firstLine, text("restart %1", chosen)};
}

std::optional<double> wallTimeOnAxis(const ServerLog& log, const LogAxis& axis, QString where)
{
    static const QRegularExpression withoutSeconds(R"((^|[ T])\d\d:\d\d$)");
    const std::string written = (where.contains(withoutSeconds) ? where + ":00" : where).toStdString();
    LogCursor cursor{written};
    const LogStamp stamp = readLogStamp(cursor);
    if (!stamp || !cursor.rest.empty())
        return std::nullopt;
    const double seconds = stamp.seconds + (stamp.zone && log.zone ? *log.zone - *stamp.zone : 0);
    if (stamp.clock == LogClock::dated)
        return axis.clock() == stamp.clock ? std::optional(seconds) : std::nullopt;
    if (stamp.clock == LogClock::yearless && axis.clock() != stamp.clock)
        return std::nullopt;
    // A time without a date or year recurs. Take its first occurrence in the log.
    const double period = stamp.clock == LogClock::yearless ? 365 * 86'400 : 86'400;
    return seconds + std::ceil((axis.extent()->low - seconds) / period) * period;
}

std::optional<double> timeOnAxis(const ServerLog& log, const LogAxis& axis, const QString& where)
{
    const bool isUptime = axis.clock() == LogClock::uptime;
    static const QRegularExpression uptime(R"(^(\d{1,6}):([0-5]\d):([0-5]\d)$)");
    if (const auto parts = uptime.match(where); isUptime && parts.hasMatch())
        return parts.captured(1).toDouble() * 3600 + parts.captured(2).toDouble() * 60 + parts.captured(3).toDouble();
    const std::string written = where.toStdString();
    LogCursor cursor{written};
    if (const auto milliseconds = readGoDuration(cursor); milliseconds && cursor.rest.empty())
        return (isUptime ? 0 : axis.extent()->low) + *milliseconds / 1000;
    return isUptime ? std::nullopt : wallTimeOnAxis(log, axis, where);
}

quint32 firstLineFrom(const ServerLog& log, const LogAxis& axis, double time)
{
    auto line = static_cast<quint32>(log.tally.lines + 1);
    double earliest = std::numeric_limits<double>::infinity();
    const auto look = [&](const auto& places) {
        for (const LogPlace& place : places) {
            if (const auto at = axis.timeOf(place); at && *at >= time && *at < earliest) {
                earliest = *at;
                line = place.firstLine;
            }
        }
    };
    look(log.requests);
    look(log.incidents);
    look(log.accesses);
    return line;
}

} // namespace

bool LogScope::holds(const LogPlace& place) const
{
    if (!cut)
        return true;
    const auto time = cut->time ? axis.timeOf(place) : std::nullopt;
    return isAfter == (time ? *time >= *cut->time : place.lastLine >= cut->line);
}

bool LogScope::holds(const LogRequest& request) const
{
    return log.counts(request) && holds(static_cast<const LogPlace&>(request));
}

Interval LogScope::range() const
{
    constexpr double open = std::numeric_limits<double>::infinity();
    if (!cut || !cut->time)
        return {-open, open};
    return isAfter ? Interval{*cut->time, open} : Interval{-open, *cut->time};
}

std::vector<size_t> logRestarts(const ServerLog& log)
{
    std::vector<size_t> restarts;
    for (size_t index = 0; index < log.runs.size(); ++index) {
        if (log.runs[index].isRestart && !log.runs[index].isRouter)
            restarts.push_back(index);
    }
    return restarts;
}

Result<LogCut> findLogCut(const ServerLog& log, const LogAxis& axis, const QString& where)
{
    const QString written = where.trimmed();
    if (written == "restart" || written.startsWith("restart:"))
        return cutAtRestart(log, axis, written.mid(8));
    const auto extent = axis.extent();
    if (!extent)
        return Error{"The log has no clock, so it cannot be split at a time.",
                     "Split it at a restart, or compare it with an earlier log."};
    const QString remedy = text("Write “restart”, a time from its start such as “1h30m”, or a time between %1 and %2.",
                                logTimeText(axis.clock(), extent->low), logTimeText(axis.clock(), extent->high));
    const auto time = timeOnAxis(log, axis, written);
    if (!time)
        return Error{text("“%1” is no time on this log's clock.", oneLine(written, 40)), remedy};
    if (*time <= extent->low || *time >= extent->high)
        return Error{text("“%1” lies outside the log.", oneLine(written, 40)), remedy};
    return LogCut{time, firstLineFrom(log, axis, *time), logTimeText(axis.clock(), *time)};
}

} // namespace twinbench
