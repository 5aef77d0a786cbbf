#include "models/health/readings/linux_text.h"

#include "models/health/readings/text_fields.h"

#include <QStringList>

namespace twinbench {
namespace {

std::optional<double> busyTicks(const QString& stat)
{
    const QStringList ticks = capturedIn(stat, R"(^cpu +([\d ]+)$)").split(' ');
    if (ticks.size() < 7)
        return std::nullopt;
    // User, nice, system and interrupts; not idle, waiting or stolen time.
    double busy = 0;
    for (const int column : {0, 1, 2, 5, 6})
        busy += ticks[column].toDouble();
    return busy;
}

/// The memory pressure level, from /proc/pressure/memory: the share of the last ten seconds in which some or all tasks
/// waited for memory.
std::optional<int> pressureLevel(const QString& stalls)
{
    constexpr double notable = 10;
    const auto some = numberIn(stalls, R"(^some avg10=([\d.]+))");
    if (!some)
        return std::nullopt;
    return numberIn(stalls, R"(^full avg10=([\d.]+))").value_or(0) >= 2.5 * notable ? 2 : *some >= notable ? 1 : 0;
}

} // namespace

HostCounters parseProc(const ProcFiles& files, ProcUnits units)
{
    HostCounters counters;
    counters.busySeconds = scaled(busyTicks(files.stat), 1 / units.ticksPerSecond);
    counters.load = readingOf(files.loadavg.section(' ', 0, 0));
    counters.memory.availableBytes = scaled<qint64>(numberIn(files.meminfo, R"(^MemAvailable: +(\d+))"), 1024);
    counters.memory.wiredBytes = scaled<qint64>(numberIn(files.meminfo, R"(^Unevictable: +(\d+))"), 1024);
    const auto in = numberIn(files.vmstat, R"(^pswpin (\d+))");
    const auto out = numberIn(files.vmstat, R"(^pswpout (\d+))");
    if (in && out)
        counters.memory.swappedBytes = static_cast<qint64>(*in + *out) * units.pageBytes;
    counters.memoryPressure = pressureLevel(files.memoryPressure);
    counters.throttleEvents = scaled<qint64>(readingOf(files.throttleCount));
    return counters;
}

std::optional<ProcessCounters> parseProcessStat(const QByteArray& stat, ProcUnits units)
{
    // The process name stands in brackets, and may itself contain spaces and brackets.
    const qsizetype open = stat.indexOf('(');
    const qsizetype close = stat.lastIndexOf(')');
    const QList<QByteArray> rest = stat.mid(close + 2).split(' ');
    if (open < 0 || close < open || rest.size() < 22)
        return std::nullopt;
    // Fields are numbered as in proc(5). `rest` begins with the third.
    const auto field = [&](int number) { return rest[number - 3].toLongLong(); };
    return ProcessCounters{.pid = stat.left(open).trimmed().toLongLong(),
                           .parent = field(4),
                           .name = QString::fromUtf8(stat.mid(open + 1, close - open - 1)),
                           .cpuSeconds = static_cast<double>(field(14) + field(15)) / units.ticksPerSecond,
                           .childSeconds = static_cast<double>(field(16) + field(17)) / units.ticksPerSecond,
                           .memoryBytes = field(24) * units.pageBytes,
                           .nice = static_cast<short>(field(19))};
}

QString listeningInode(const QString& table, int port)
{
    for (const QString& line : table.split('\n')) {
        const QStringList words = line.split(' ', Qt::SkipEmptyParts);
        if (words.size() > 9 && words[3] == "0A" && words[1].section(':', 1).toInt(nullptr, 16) == port)
            return words[9];
    }
    return {};
}

} // namespace twinbench
