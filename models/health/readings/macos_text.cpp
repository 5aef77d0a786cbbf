#include "models/health/readings/macos_text.h"

#include "models/health/readings/text_fields.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// Reads a CPU time as `ps` prints it: "[[days-]hours:]minutes:seconds", where minutes can exceed 59.
double secondsOfClock(const QString& clock)
{
    double seconds = 0;
    for (const QString& part : clock.section('-', -1).split(':'))
        seconds = seconds * 60 + part.toDouble();
    return seconds + (clock.contains('-') ? clock.section('-', 0, 0).toDouble() * 86'400 : 0);
}

} // namespace

MemoryCounters parseVmStat(const QString& output)
{
    const auto pageBytes = numberIn(output, R"(page size of (\d{1,6}) bytes)");
    const auto bytesOf = [&](const QStringList& labels) -> std::optional<qint64> {
        double pages = 0;
        for (const QString& label : labels) {
            const auto count = numberIn(output, '^' + label + R"(:\s+(\d+))");
            if (!count || !pageBytes)
                return std::nullopt;
            pages += *count;
        }
        return static_cast<qint64>(pages * *pageBytes);
    };
    return {.availableBytes = bytesOf({"Pages free", "File-backed pages", "Pages purgeable"}),
            .wiredBytes = bytesOf({"Pages wired down"}),
            .swappedBytes = bytesOf({"Swapins", "Swapouts"})};
}

QString parsePowerMode(const QString& output)
{
    const QString mode = capturedIn(output, R"(^\s*(?:low)?powermode\s+([012])\b)");
    return mode.isEmpty() ? QString() : QStringList{"automatic", "low", "high"}.at(mode.toInt());
}

QString parsePowerSource(const QString& output)
{
    return capturedIn(output, "drawing from '([^']+)'");
}

GpuRegistry parseIoreg(const QString& output)
{
    return {.model = capturedIn(output, R"re("model" = <?"([^"]+)")re"),
            .cores = scaled<int>(numberIn(output, R"("gpu-core-count" = (\d{1,4})\b)")),
            .utilisation = scaled(numberIn(output, R"("Device Utilization %" ?= ?(\d+))"), 0.01),
            .bytesInUse = scaled<qint64>(numberIn(output, R"("In use system memory" ?= ?(\d+))")),
            .bytesAllocated = scaled<qint64>(numberIn(output, R"("Alloc(?:ated)? system memory" ?= ?(\d+))"))};
}

MachineIdentity parseSystemProfiler(const QString& output)
{
    // The hardware and display sections both have a "Total Number of Cores", so take the one that follows the label.
    const auto coresAfter = [&](const QString& label) {
        return scaled<int>(numberIn(output, label + R"(:.*\n(?:.*\S.*\n)*?\s*Total Number of Cores: (\d{1,4})\b)"));
    };
    return {.chip = capturedIn(output, R"(^\s*Chip(?:set Model)?: (.+)$)"),
            .cores = coresAfter("Chip"),
            .memoryBytes = scaled<qint64>(numberIn(output, R"(^\s*Memory: (\d{1,4}) GB)"), 1 << 30),
            .gpuCores = coresAfter("Chipset Model")};
}

std::vector<ProcessCounters> parsePs(const QString& output)
{
    static const QRegularExpression line(R"(^ *(\d+) +(\d+) +(-?\d*) +([\d:.-]+) +(\d{1,12}) +(.+)$)",
                                         QRegularExpression::MultilineOption);
    std::vector<ProcessCounters> processes;
    for (auto matches = line.globalMatch(output); matches.hasNext();) {
        const QRegularExpressionMatch match = matches.next();
        processes.push_back({.pid = match.captured(1).toLongLong(),
                             .parent = match.captured(2).toLongLong(),
                             .name = match.captured(6).section('/', -1).trimmed(),
                             .cpuSeconds = secondsOfClock(match.captured(4)),
                             .memoryBytes = match.captured(5).toLongLong() * 1024,
                             .nice = match.captured(3).toShort()});
    }
    return processes;
}

std::optional<int> macPressureLevel(int level)
{
    return level == 1 || level == 2 || level == 4 ? std::optional(level / 2) : std::nullopt;
}

QString withoutSerialNumbers(const QString& output)
{
    static const QRegularExpression identifying(R"(serial|uuid|udid|\bECID\b|unique.?(chip.?)?id)",
                                                QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression batteryId(R"( ?\(id=\w+\))");
    QStringList lines = output.split('\n');
    lines.removeIf([](const QString& line) { return line.contains(identifying); });
    return lines.join('\n').remove(batteryId);
}

} // namespace twinbench
