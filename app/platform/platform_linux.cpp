#include "app/platform/platform.h"

#ifdef Q_OS_LINUX

#include "app/platform/monotonic_clock.h"

#include <QDir>
#include <QRegularExpression>
#include <QSysInfo>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace twinbench::platform {
namespace {

QString procText(const QString& path)
{
    QFile file("/proc/" + path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

QString procField(const QString& path, const QString& name)
{
    const QRegularExpression line('^' + name + R"(\s*:\s*(.*)$)", QRegularExpression::MultilineOption);
    return line.match(procText(path)).captured(1);
}

std::optional<qint64> procBytes(const QString& path, const QString& name)
{
    bool readable = false;
    const qint64 kibibytes = procField(path, name).section(' ', 0, 0).toLongLong(&readable);
    return readable ? std::optional(kibibytes * 1024) : std::nullopt;
}

qint64 clockMs(clockid_t clock)
{
    timespec time{};
    ::clock_gettime(clock, &time);
    return qint64{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
}

} // namespace

QString chipName()
{
    const QString name = procField("cpuinfo", "model name").simplified();
    return name.isEmpty() ? QSysInfo::currentCpuArchitecture() : name;
}

QString systemName()
{
    return QSysInfo::prettyProductName() + ", Linux " + QSysInfo::kernelVersion();
}

std::optional<qint64> availableMemoryBytes()
{
    return procBytes("meminfo", "MemAvailable");
}

std::optional<qint64> memoryOfProcessTree(qint64 processId)
{
    const QString process = QString::number(processId);
    std::optional<qint64> bytes = procBytes(process + "/status", "VmRSS");
    if (!bytes)
        return std::nullopt;
    for (const QString& thread : QDir("/proc/" + process + "/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        for (const QString& child : procText(process + "/task/" + thread + "/children").split(' ', Qt::SkipEmptyParts))
            *bytes += memoryOfProcessTree(child.toLongLong()).value_or(0);
    }
    return bytes;
}

qint64 awakeUs()
{
    return monotonicUs();
}

QString steadyHostName()
{
    return {};
}

std::optional<QString> macRoot()
{
    const QString root = qEnvironmentVariable("TWINBENCH_MAC_ROOT");
    return root.isEmpty() ? std::nullopt : std::optional(root);
}

int syncFile(int descriptor)
{
    return ::fsync(descriptor);
}

qint64 asleepMs()
{
    return clockMs(CLOCK_BOOTTIME) - clockMs(CLOCK_MONOTONIC);
}

QStringList keepAwakeCommand()
{
    // As sd_booted(3) does it. In a container the tool may be installed with no systemd to ask.
    if (::access("/run/systemd/system", F_OK) != 0)
        return {};
    return {"systemd-inhibit", "--what=idle:sleep", "--who=Twinbench", "--why=A sweep is running"};
}

// Raising a priority needs privileges here, and a thread that mostly sleeps is woken promptly anyway.
std::shared_ptr<void> holdFullSpeed()
{
    return {};
}

void favourCurrentThread() {}

void dieWithParent()
{
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void dropFromPageCache(int descriptor, void*, size_t)
{
    ::fdatasync(descriptor);
    ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

bool readResidency(int descriptor, void* mapping, size_t size, char* pages)
{
    // For another user's file, mincore claims that every page is resident.
    struct stat status {};
    const bool truthful = ::fstat(descriptor, &status) == 0 && (::geteuid() == 0 || ::geteuid() == status.st_uid);
    return truthful && ::mincore(mapping, size, reinterpret_cast<unsigned char*>(pages)) == 0;
}

} // namespace twinbench::platform

#endif
