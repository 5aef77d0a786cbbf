#include "models/logs/analysis/log_axis.h"

#include <QDateTime>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// Consecutive runs whose timestamps come from the same clock, so that they can be compared.
struct ClockGroup {
    LogClock clock = LogClock::none;
    Interval extent;
    std::vector<size_t> runs;
};

std::vector<ClockGroup> groupByClock(const ServerLog& log)
{
    const bool hasWorker = std::any_of(log.runs.begin(), log.runs.end(),
                                       [](const LogRun& run) { return run.clock != LogClock::none && !run.isRouter; });
    std::vector<ClockGroup> groups;
    const LogSource* lastSource = nullptr;
    for (size_t index = 0; index < log.runs.size(); ++index) {
        const LogRun& run = log.runs[index];
        // A router runs at the same time as its child servers. Laying its uptime end to end with theirs would count
        // that time twice.
        if (run.clock == LogClock::none || (run.isRouter && run.clock == LogClock::uptime && hasWorker))
            continue;
        const LogSource* source = &log.sourceOf(run.firstLine);
        const bool isOtherDay = run.clock == LogClock::timeOfDay && source != lastSource && !source->continues;
        lastSource = source;
        if (groups.empty() || groups.back().clock != run.clock || run.clock == LogClock::uptime || run.steppedBack ||
            isOtherDay)
            groups.push_back({run.clock, {run.from, run.to}});
        ClockGroup& group = groups.back();
        group.extent = {std::min(group.extent.low, run.from), std::max(group.extent.high, run.to)};
        group.runs.push_back(index);
    }
    return groups;
}

} // namespace

LogAxis::LogAxis(const ServerLog& log) : m_offsets(log.runs.size()), m_starts(log.runs.size())
{
    const std::vector<ClockGroup> groups = groupByClock(log);
    if (groups.empty())
        return;
    m_clock = groups.size() == 1 ? groups.front().clock : LogClock::uptime;
    std::vector<Interval> stretches;
    double next = 0;
    for (const ClockGroup& group : groups) {
        const bool isFirst = &group == &groups.front();
        const double offset = isFirst && group.clock == m_clock ? 0 : next - std::floor(group.extent.low);
        if (!isFirst)
            m_clockChanges.push_back(next);
        next = std::floor(group.extent.high + offset) + 1;
        for (const size_t run : group.runs) {
            m_offsets[run] = offset;
            m_starts[run] = log.runs[run].from + offset;
            if (!log.runs[run].isRouter || group.runs.size() == 1)
                stretches.push_back({log.runs[run].from + offset, log.runs[run].to + offset});
        }
    }
    std::sort(stretches.begin(), stretches.end(), [](Interval a, Interval b) { return a.low < b.low; });
    for (const Interval& stretch : stretches) {
        if (m_covered.empty() || stretch.low > m_covered.back().high) {
            m_covered.push_back(stretch);
            continue;
        }
        m_hasOverlap |= std::min(stretch.high, m_covered.back().high) - stretch.low > 2;
        m_covered.back().high = std::max(m_covered.back().high, stretch.high);
    }
}

std::optional<double> LogAxis::timeOf(const LogPlace& place) const
{
    const auto& offset = m_offsets[place.run];
    return place.time && offset ? std::optional(*place.time + *offset) : std::nullopt;
}

std::optional<Interval> LogAxis::extent() const
{
    if (m_covered.empty())
        return std::nullopt;
    return Interval{m_covered.front().low, m_covered.back().high};
}

double LogAxis::secondsWithin(Interval range) const
{
    double seconds = 0;
    for (const Interval& stretch : m_covered)
        seconds += std::max(0.0, std::min(stretch.high, range.high) - std::max(stretch.low, range.low));
    return seconds;
}

QString logTimeText(LogClock clock, double seconds)
{
    const auto whole = static_cast<qint64>(std::max(0.0, seconds));
    const QString minutes = QString::asprintf(":%02lld:%02lld", whole / 60 % 60, whole % 60);
    if (clock == LogClock::uptime)
        return QString::number(whole / 3600) + minutes;
    const QString time = QString::asprintf("%02lld", whole / 3600 % 24) + minutes;
    const QDate epoch(1970, 1, 1);
    if (clock == LogClock::dated)
        return epoch.addDays(whole / 86'400).toString(Qt::ISODate) + ' ' + time;
    if (clock == LogClock::yearless)
        return epoch.addDays(whole / 86'400 % 365).toString("MMM dd ") + time;
    return time;
}

} // namespace twinbench
