#include "app/platform/platform.h"

#ifdef Q_OS_MACOS

#include <QProcess>

#include <fcntl.h>
#include <libproc.h>
#include <mach/mach.h>
#include <objc/message.h>
#include <objc/runtime.h>
#include <pthread/qos.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace twinbench::platform {
namespace {

QString sysctlText(const char* name)
{
    std::array<char, 256> value{};
    size_t size = value.size() - 1;
    return ::sysctlbyname(name, value.data(), &size, nullptr, 0) == 0 ? QString::fromUtf8(value.data()) : QString();
}

template <class... Arguments>
void* sendMessage(void* receiver, const char* selector, Arguments... arguments)
{
    const auto send = reinterpret_cast<void* (*)(void*, SEL, Arguments...)>(::objc_msgSend);
    return send(receiver, ::sel_registerName(selector), arguments...);
}

} // namespace

QString chipName()
{
    return sysctlText("machdep.cpu.brand_string");
}

QString systemName()
{
    return "macOS " + sysctlText("kern.osproductversion") + " (" + sysctlText("kern.osversion") + ')';
}

std::optional<qint64> availableMemoryBytes()
{
    static const mach_port_t host = ::mach_host_self();
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) != KERN_SUCCESS)
        return std::nullopt;
    // Pages that were read ahead are counted both as free and as a file's.
    return (qint64{pages.free_count} - pages.speculative_count + pages.external_page_count + pages.purgeable_count) *
           ::sysconf(_SC_PAGESIZE);
}

std::optional<qint64> memoryOfProcessTree(qint64 processId)
{
    const auto process = static_cast<pid_t>(processId);
    rusage_info_v2 usage{};
    if (::proc_pid_rusage(process, RUSAGE_INFO_V2, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
        return std::nullopt;
    // The footprint counts GPU buffers but not mapped weights. The resident size counts mapped weights but not GPU
    // buffers. A server keeps its model in one or the other, so take the larger.
    auto bytes = static_cast<qint64>(std::max(usage.ri_phys_footprint, usage.ri_resident_size));
    std::array<pid_t, 256> children{};
    ::proc_listchildpids(process, children.data(), sizeof children);
    for (const pid_t child : children)
        bytes += child > 0 ? memoryOfProcessTree(child).value_or(0) : 0;
    return bytes;
}

qint64 awakeUs()
{
    return static_cast<qint64>(::clock_gettime_nsec_np(CLOCK_UPTIME_RAW) / 1000);
}

QString steadyHostName()
{
    static const QString name = [] {
        QProcess scutil;
        scutil.start("/usr/sbin/scutil", {"--get", "LocalHostName"}, QIODevice::ReadOnly);
        const bool answered = scutil.waitForFinished(3000) && scutil.exitCode() == 0;
        return answered ? QString::fromUtf8(scutil.readAllStandardOutput()).trimmed() : QString();
    }();
    return name;
}

std::optional<QString> macRoot()
{
    return qEnvironmentVariable("TWINBENCH_MAC_ROOT");
}

int syncFile(int descriptor)
{
    // Some file systems, such as those of network drives, lack the full one.
    return ::fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : ::fsync(descriptor);
}

qint64 asleepMs()
{
    const auto awake = static_cast<qint64>(::clock_gettime_nsec_np(CLOCK_UPTIME_RAW));
    return (static_cast<qint64>(::clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW)) - awake) / 1'000'000;
}

QStringList keepAwakeCommand()
{
    return {"/usr/bin/caffeinate", "-i"};
}

std::shared_ptr<void> holdFullSpeed()
{
    constexpr quint64 userInitiatedAndLatencyCritical = 0x00FFFFFF | 0xFF00000000;
    void* pool = sendMessage(::objc_getClass("NSAutoreleasePool"), "new");
    void* process = sendMessage(::objc_getClass("NSProcessInfo"), "processInfo");
    void* reason = sendMessage(::objc_getClass("NSString"), "stringWithUTF8String:", "Timing a benchmark");
    void* activity = sendMessage(process, "beginActivityWithOptions:reason:", userInitiatedAndLatencyCritical, reason);
    sendMessage(activity, "retain");
    sendMessage(pool, "drain");
    return {activity, [process](void* held) {
                sendMessage(process, "endActivity:", held);
                sendMessage(held, "release");
            }};
}

void favourCurrentThread()
{
    ::pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}

void dieWithParent() {}

void dropFromPageCache(int, void* mapping, size_t size)
{
    ::msync(mapping, size, MS_INVALIDATE);
}

bool readResidency(int, void* mapping, size_t size, char* pages)
{
    return ::mincore(mapping, size, pages) == 0;
}

} // namespace twinbench::platform

#endif
