#include "app/host/host_readings.h"

#ifdef Q_OS_MACOS

#include "app/host/mac_tools.h"
#include "app/platform/platform.h"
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
#include <span>

namespace twinbench::platform {
namespace {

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

/// host_statistics would give the same in one call, but it answers from a cache, up to a second old, when other
/// programs poll it too.
std::optional<double> busySeconds()
{
    natural_t processors = 0;
    processor_info_array_t info = nullptr;
    mach_msg_type_number_t count = 0;
    if (::host_processor_info(hostPort(), PROCESSOR_CPU_LOAD_INFO, &processors, &info, &count) != KERN_SUCCESS)
        return std::nullopt;
    double ticks = 0;
    for (const auto& load : std::span(reinterpret_cast<processor_cpu_load_info_t>(info), processors)) {
        ticks += static_cast<double>(load.cpu_ticks[CPU_STATE_USER]) + load.cpu_ticks[CPU_STATE_SYSTEM] +
                 load.cpu_ticks[CPU_STATE_NICE];
    }
    ::vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(info), count * sizeof(integer_t));
    return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

MemoryCounters memoryCounters()
{
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(hostPort(), HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) !=
        KERN_SUCCESS)
        return mac::memoryByVmStat();
    const qint64 pageBytes = ::sysconf(_SC_PAGESIZE);
    return {availableMemoryBytes(), qint64{pages.wire_count} * pageBytes,
            static_cast<qint64>(pages.swapins + pages.swapouts) * pageBytes};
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
    if (mac::isPlayed())
        return {.memory = mac::memoryByVmStat()};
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
    std::vector<ProcessCounters> processes = mac::listProcesses();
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

QDateTime bootTime()
{
    const auto booted = sysctlValue<timeval>("kern.boottime");
    return booted ? QDateTime::fromSecsSinceEpoch(booted->tv_sec) : QDateTime();
}

void addGpuAndPower(MachineIdentity& machine)
{
    mac::describe(machine);
}

std::optional<double> gpuUtilisation()
{
    return mac::gpuUtilisation();
}

QList<RawReading> rawReadings()
{
    return mac::rawReadings();
}

QStringList blasLibraries()
{
    return {"/System/Library/Frameworks/Accelerate.framework/Accelerate"};
}

} // namespace twinbench::platform

#endif
