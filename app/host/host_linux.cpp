#include "app/host/host_readings.h"

#ifdef Q_OS_LINUX

#include "app/host/mac_tools.h"
#include "models/health/readings/linux_text.h"
#include "models/health/readings/text_fields.h"

#include <QFile>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace twinbench::platform {
namespace {

constexpr const char* throttleCountFile = "/sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count";
constexpr const char* powerProfileFile = "/sys/firmware/acpi/platform_profile";

/// Uses plain system calls: a list of processes reads hundreds of tiny files, and QFile costs more than each read.
QByteArray kernelFile(const QByteArray& path)
{
    QByteArray bytes;
    const int descriptor = ::open(path.constData(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return bytes;
    char buffer[8192];
    for (ssize_t size = 0; (size = ::read(descriptor, buffer, sizeof buffer)) > 0;)
        bytes.append(buffer, size);
    ::close(descriptor);
    return bytes;
}

QByteArray processFile(qint64 processId, const char* name)
{
    return kernelFile("/proc/" + QByteArray::number(processId) + '/' + name);
}

ProcUnits procUnits()
{
    return {static_cast<double>(::sysconf(_SC_CLK_TCK)), ::sysconf(_SC_PAGESIZE)};
}

QList<qint64> numberedEntries(const QByteArray& path)
{
    QList<qint64> numbers;
    DIR* folder = ::opendir(path.constData());
    if (!folder)
        return numbers;
    while (const dirent* entry = ::readdir(folder)) {
        if (const qint64 number = std::atoll(entry->d_name); number > 0)
            numbers << number;
    }
    ::closedir(folder);
    return numbers;
}

/// Reading the whole table makes the kernel visit every connection, which is slow. Listening sockets come first in it,
/// so this reads in small pieces and stops at the port's line.
QString listeningInodeIn(const char* tablePath, int port)
{
    std::array<char, 128> buffer;
    std::ifstream table;
    table.rdbuf()->pubsetbuf(buffer.data(), buffer.size());
    table.open(tablePath);
    QString inode;
    for (std::string line; inode.isEmpty() && std::getline(table, line);)
        inode = listeningInode(QString::fromStdString(line), port);
    return inode;
}

} // namespace

HostCounters hostCounters()
{
    if (mac::isPlayed())
        return {.memory = mac::memoryByVmStat()};
    return parseProc({kernelFile("/proc/stat"), kernelFile("/proc/loadavg"), kernelFile("/proc/meminfo"),
                      kernelFile("/proc/vmstat"), kernelFile("/proc/pressure/memory"), kernelFile(throttleCountFile)},
                     procUnits());
}

std::vector<ProcessCounters> listProcesses()
{
    std::vector<ProcessCounters> processes;
    for (const qint64 id : numberedEntries("/proc")) {
        if (auto process = parseProcessStat(processFile(id, "stat"), procUnits()))
            processes.push_back(std::move(*process));
    }
    return processes;
}

bool renewProcess(ProcessCounters& process)
{
    const auto renewed = parseProcessStat(processFile(process.pid, "stat"), procUnits());
    process = renewed.value_or(process);
    return renewed.has_value();
}

QList<qint64> childrenOf(qint64 processId)
{
    QList<qint64> children;
    const QByteArray threads = "/proc/" + QByteArray::number(processId) + "/task/";
    for (const qint64 thread : numberedEntries(threads)) {
        for (const QByteArray& child : kernelFile(threads + QByteArray::number(thread) + "/children").split(' ')) {
            if (child.toLongLong() > 0)
                children << child.toLongLong();
        }
    }
    return children;
}

QStringList commandLineOf(qint64 processId)
{
    return QString::fromUtf8(processFile(processId, "cmdline").replace('\0', '\n')).split('\n', Qt::SkipEmptyParts);
}

std::optional<qint64> listenerOn(int port)
{
    QString inode = listeningInodeIn("/proc/net/tcp", port);
    if (inode.isEmpty())
        inode = listeningInodeIn("/proc/net/tcp6", port);
    const QByteArray socket = "socket:[" + inode.toLatin1() + ']';
    for (const qint64 id : inode.isEmpty() ? QList<qint64>() : numberedEntries("/proc")) {
        const QByteArray descriptors = "/proc/" + QByteArray::number(id) + "/fd/";
        for (const qint64 descriptor : numberedEntries(descriptors)) {
            const QByteArray link = descriptors + QByteArray::number(descriptor);
            char target[64];
            if (const ssize_t size = ::readlink(link.constData(), target, sizeof target);
                size > 0 && QByteArrayView(target, size) == socket)
                return id;
        }
    }
    return std::nullopt;
}

void addGpuAndPower(MachineIdentity& machine)
{
    if (mac::isPlayed())
        return mac::describe(machine);
    const QByteArray profile = kernelFile(powerProfileFile).trimmed();
    machine.powerMode = profile == "low-power" ? "low" : profile;
}

QDateTime bootTime()
{
    const auto seconds = scaled<qint64>(numberIn(kernelFile("/proc/stat"), R"(^btime (\d+))"));
    return seconds ? QDateTime::fromSecsSinceEpoch(*seconds) : QDateTime();
}

std::optional<double> gpuUtilisation()
{
    return mac::isPlayed() ? mac::gpuUtilisation() : std::nullopt;
}

QStringList blasLibraries()
{
    return {"libopenblas.so.0", "libblas.so.3"};
}

QList<RawReading> rawReadings()
{
    if (mac::isPlayed())
        return mac::rawReadings();
    const QList<std::pair<const char*, QByteArrayList>> files{{"/proc/stat", {"cpu ", "btime"}},
                                                              {"/proc/loadavg", {""}},
                                                              {"/proc/meminfo", {"Mem", "Swap", "Unevictable"}},
                                                              {"/proc/vmstat", {"pswp"}},
                                                              {"/proc/pressure/memory", {""}},
                                                              {throttleCountFile, {""}},
                                                              {powerProfileFile, {""}}};
    QList<RawReading> readings;
    for (const auto& [path, starts] : files) {
        readings << RawReading{path};
        for (const QByteArray& line : kernelFile(path).trimmed().split('\n')) {
            if (std::any_of(starts.begin(), starts.end(),
                            [&](const QByteArray& start) { return line.startsWith(start); }))
                readings.last().text += line + '\n';
        }
    }
    return readings;
}

} // namespace twinbench::platform

#endif
