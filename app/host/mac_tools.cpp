#include "app/host/mac_tools.h"

#include "app/platform/platform.h"
#include "app/process/tool_process.h"
#include "models/health/readings/macos_text.h"

namespace twinbench::mac {
namespace {

const QStringList gpuRegistryCommand{"/usr/sbin/ioreg", "-r", "-d", "1", "-w", "0", "-c", "AGXAccelerator"};
const QStringList profilerCommand{"/usr/sbin/system_profiler", "SPHardwareDataType", "SPDisplaysDataType"};
const QStringList powerCommand{"/usr/bin/pmset", "-g"};
const QStringList psCommand{"/bin/ps", "-axww", "-o", "pid=,ppid=,nice=,time=,rss=,comm="};
const QStringList memoryCommand{"/usr/bin/vm_stat"};

QString outputOf(QStringList command)
{
    command.first().prepend(platform::macRoot().value_or(QString()));
    return toolOutput(command);
}

/// system_profiler takes a second or more, so it is asked only if ioreg does not tell.
std::optional<int> askForGpuCores()
{
    const std::optional<int> cores = parseIoreg(outputOf(gpuRegistryCommand)).cores;
    return cores ? cores : parseSystemProfiler(outputOf(profilerCommand)).gpuCores;
}

} // namespace

bool isPlayed()
{
    return !platform::macRoot().value_or(QString()).isEmpty();
}

void describe(MachineIdentity& machine)
{
    machine.powerMode = parsePowerMode(outputOf(powerCommand));
    if (!isPlayed()) {
        static const std::optional<int> gpuCores = askForGpuCores();
        machine.gpuCores = gpuCores;
        return;
    }
    // A stand-in can change between tests, and the kernel would describe the real machine.
    const MachineIdentity profiled = parseSystemProfiler(outputOf(profilerCommand));
    machine.chip = profiled.chip;
    machine.cores = profiled.cores;
    machine.memoryBytes = profiled.memoryBytes;
    machine.gpuCores = askForGpuCores();
}

std::optional<double> gpuUtilisation()
{
    return parseIoreg(outputOf(gpuRegistryCommand)).utilisation;
}

MemoryCounters memoryByVmStat()
{
    return parseVmStat(outputOf(memoryCommand));
}

std::vector<ProcessCounters> listProcesses()
{
    return parsePs(outputOf(psCommand));
}

QList<platform::RawReading> rawReadings()
{
    using platform::RawReading;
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
         {sysctl, profilerCommand, powerCommand, powerCommand + QStringList{"ps"}, memoryCommand})
        readings << RawReading{command.join(' '), outputOf(command)};
    // The registry and the process list run to hundreds of lines, so only a few of each are shown.
    const QStringList registry = outputOf(gpuRegistryCommand).split('\n');
    const QStringList gpuLines = registry.filter("PerformanceStatistics") + registry.filter("gpu-core-count");
    readings << RawReading{gpuRegistryCommand.join(' '), gpuLines.join('\n')}
             << RawReading{psCommand.join(' '), outputOf(psCommand).section('\n', 0, 2)}
             << RawReading{"the power source, as read", parsePowerSource(outputOf(powerCommand + QStringList{"ps"}))};
    return readings;
}

} // namespace twinbench::mac
