#include "app/host/host_readings.h"

#ifdef Q_OS_MACOS

#include "app/process/tool_process.h"
#include "models/health/readings/macos_text.h"

#include <libproc.h>
#include <mach/mach.h>
#include <mach/mach_time.h>
#include <notify.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace twinbench::platform {
namespace {

const QStringList gpuRegistryCommand{"/usr/sbin/ioreg", "-r", "-d", "1", "-w", "0", "-c", "AGXAccelerator"};
const QStringList profilerCommand{"/usr/sbin/system_profiler", "SPHardwareDataType", "SPDisplaysDataType"};
const QStringList powerCommand{"/usr/bin/pmset", "-g"};
const QStringList psCommand{"/bin/ps", "-axww", "-o", "pid=,ppid=,nice=,time=,rss=,comm="};

template <class T>
std::optional<T> sysctlValue(const char* name)
{
    T value{};
    size_t size = sizeof value;
    return ::sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? std::optional(value) : std::nullopt;
}

mach_port_t hostPort()
{
    static const mach_port_t port = ::mach_host_self();
    return port;
}

std::optional<double> busySeconds()
{
    host_cpu_load_info_data_t load{};
    mach_msg_type_number_t count = HOST_CPU_LOAD_INFO_COUNT;
    if (::host_statistics(hostPort(), HOST_CPU_LOAD_INFO, reinterpret_cast<host_info_t>(&load), &count) != KERN_SUCCESS)
        return std::nullopt;
    const double ticks = static_cast<double>(load.cpu_ticks[CPU_STATE_USER]) + load.cpu_ticks[CPU_STATE_SYSTEM] +
                         load.cpu_ticks[CPU_STATE_NICE];
    return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

MemoryCounters memoryCounters()
{
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(hostPort(), HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) !=
        KERN_SUCCESS)
        return parseVmStat(toolOutput({"/usr/bin/vm_stat"}));
    const qint64 pageBytes = ::sysconf(_SC_PAGESIZE);
    return {(qint64{pages.free_count} + pages.external_page_count + pages.purgeable_count) * pageBytes,
            qint64{pages.wire_count} * pageBytes, static_cast<qint64>(pages.swapins + pages.swapouts) * pageBytes};
}

std::optional<int> thermalLevel()
{
    static int token = 0;
    static const bool registered =
        ::notify_register_check("com.apple.system.thermalpressurelevel", &token) == NOTIFY_STATUS_OK;
    uint64_t level = 0;
    const bool read = registered && ::notify_get_state(token, &level) == NOTIFY_STATUS_OK && level <= 4;
    return read ? std::optional(static_cast<int>(level)) : std::nullopt;
}

} // namespace

HostCounters hostCounters()
{
    double load = 0;
    const bool hasLoad = ::getloadavg(&load, 1) == 1;
    return {.busySeconds = busySeconds(),
            .load = hasLoad ? std::optional(load) : std::nullopt,
            .memory = memoryCounters(),
            .memoryPressure = macPressureLevel(sysctlValue<int>("kern.memorystatus_vm_pressure_level").value_or(0)),
            .thermalLevel = thermalLevel()};
}

std::vector<ProcessCounters> listProcesses()
{
    // Only ps sees the CPU time of other users' processes.
    std::vector<ProcessCounters> processes = parsePs(toolOutput(psCommand));
    for (ProcessCounters& process : processes)
        renewProcess(process);
    return processes;
}

bool renewProcess(ProcessCounters& process)
{
    rusage_info_v2 usage{};
    mach_timebase_info_data_t timebase{};
    if (::proc_pid_rusage(static_cast<int>(process.pid), RUSAGE_INFO_V2, reinterpret_cast<rusage_info_t*>(&usage)) !=
            0 ||
        ::mach_timebase_info(&timebase) != KERN_SUCCESS)
        return false;
    const double secondsPerTick = 1e-9 * timebase.numer / timebase.denom;
    process.cpuSeconds = static_cast<double>(usage.ri_user_time + usage.ri_system_time) * secondsPerTick;
    process.childSeconds = static_cast<double>(usage.ri_child_user_time + usage.ri_child_system_time) * secondsPerTick;
    process.memoryBytes = static_cast<qint64>(std::max(usage.ri_phys_footprint, usage.ri_resident_size));
    process.nice = static_cast<short>(::getpriority(PRIO_PROCESS, static_cast<id_t>(process.pid)));
    return true;
}

QList<qint64> childrenOf(qint64 processId)
{
    std::array<pid_t, 256> ids{};
    ::proc_listchildpids(static_cast<pid_t>(processId), ids.data(), sizeof ids);
    return {ids.begin(), std::find(ids.begin(), ids.end(), 0)};
}

QStringList commandLineOf(qint64 processId)
{
    return toolOutput({"/bin/ps", "-ww", "-o", "args=", "-p", QString::number(processId)}).simplified().split(' ');
}

std::optional<qint64> listenerOn(int port)
{
    const QString ids = toolOutput({"/usr/sbin/lsof", "-nP", "-t", "-iTCP:" + QString::number(port), "-sTCP:LISTEN"});
    const qint64 id = ids.section('\n', 0, 0).toLongLong();
    return id > 0 ? std::optional(id) : std::nullopt;
}

void addGpuAndPower(MachineIdentity& machine)
{
    static const std::optional<int> gpuCores = [] {
        const std::optional<int> cores = parseIoreg(toolOutput(gpuRegistryCommand)).cores;
        return cores ? cores : parseSystemProfiler(toolOutput(profilerCommand)).gpuCores;
    }();
    machine.gpuCores = gpuCores;
    machine.powerMode = parsePowerMode(toolOutput(powerCommand));
}

QDateTime bootTime()
{
    const auto booted = sysctlValue<timeval>("kern.boottime");
    return booted ? QDateTime::fromSecsSinceEpoch(booted->tv_sec) : QDateTime();
}

std::optional<double> gpuUtilisation()
{
    return parseIoreg(toolOutput(gpuRegistryCommand)).utilisation;
}

QStringList blasLibraries()
{
    return {"/System/Library/Frameworks/Accelerate.framework/Accelerate"};
}

QList<RawReading> rawReadings()
{
    const QStringList sysctl{"/usr/sbin/sysctl",
                             "-i",
                             "machdep.cpu.brand_string",
                             "hw.model",
                             "hw.memsize",
                             "hw.ncpu",
                             "kern.osproductversion",
                             "kern.osversion",
                             "kern.boottime",
                             "sysctl.proc_translated",
                             "kern.memorystatus_vm_pressure_level",
                             "vm.swapusage",
                             "vm.loadavg",
                             "iogpu.wired_limit_mb"};
    QList<RawReading> readings;
    for (const QStringList& command :
         {sysctl, profilerCommand, powerCommand, powerCommand + QStringList{"ps"}, QStringList{"/usr/bin/vm_stat"}})
        readings << RawReading{command.join(' '), toolOutput(command)};
    // The registry and the process list run to hundreds of lines, so only a few of each are shown.
    const QStringList registry = toolOutput(gpuRegistryCommand).split('\n');
    const QStringList gpuLines = registry.filter("PerformanceStatistics") + registry.filter("gpu-core-count");
    readings << RawReading{gpuRegistryCommand.join(' '), gpuLines.join('\n')}
             << RawReading{psCommand.join(' '), toolOutput(psCommand).section('\n', 0, 2)}
             << RawReading{"the power source, as read", parsePowerSource(toolOutput(powerCommand + QStringList{"ps"}))};
    return readings;
}

} // namespace twinbench::platform

#endif
