#include "models/health/host_state.h"

#include "models/common/text.h"
#include "models/health/readings/process_names.h"

#include <algorithm>
#include <functional>
#include <map>

namespace twinbench {
namespace {

using Readings = std::vector<const HostRecord*>;

double durationMsOf(const HostRecord& reading)
{
    return static_cast<double>(std::max<qint64>(reading.spanMs, 1));
}

template <class Read>
std::optional<double> meanOverTime(const Readings& readings, Read read)
{
    double sum = 0;
    double weight = 0;
    for (const HostRecord* reading : readings) {
        if (const std::optional<double> value = std::invoke(read, *reading)) {
            sum += *value * durationMsOf(*reading);
            weight += durationMsOf(*reading);
        }
    }
    return weight > 0 ? std::optional(sum / weight) : std::nullopt;
}

void addProcesses(HostState& state, const Readings& readings)
{
    constexpr size_t mostNamed = 5;
    double total = 0;
    std::map<qint64, ProcessReading> processes;
    for (const HostRecord* reading : readings) {
        total += durationMsOf(*reading);
        for (const ProcessReading& one : reading->processes) {
            const double earlier = processes[one.pid].cores.value_or(0);
            processes[one.pid] = {one.pid, one.name, earlier + one.cores.value_or(0) * durationMsOf(*reading),
                                  one.memoryBytes};
        }
    }
    for (auto& [pid, process] : processes) {
        *process.cores /= total;
        if (*process.cores >= 0.05)
            state.heaviest.push_back(process);
        if (isInferenceServer(process.name))
            state.servers.push_back(process);
    }
    std::sort(state.heaviest.begin(), state.heaviest.end(),
              [](const ProcessReading& a, const ProcessReading& b) { return a.cores > b.cores; });
    std::sort(state.servers.begin(), state.servers.end(),
              [](const ProcessReading& a, const ProcessReading& b) { return a.memoryBytes > b.memoryBytes; });
    state.heaviest.resize(std::min(state.heaviest.size(), mostNamed));
}

template <class Amount>
QString namesWith(const std::vector<ProcessReading>& processes, Amount amount)
{
    QStringList names;
    for (const ProcessReading& process : processes)
        names << text("%1 (pid %2, %3)", process.name.isEmpty() ? "a process" : oneLine(process.name, 60),
                      QString::number(process.pid), amount(process));
    return names.join(", ");
}

} // namespace

bool HostState::isBusy(std::optional<int> machineCores) const
{
    return otherCores >= busyCores(machineCores);
}

bool HostState::isSwapping() const
{
    // Pages that stay in swap slow nothing down, and the system always moves a few. Only steady traffic counts.
    return swapBytesPerSecond >= 5e6;
}

QString HostState::loadSentence() const
{
    constexpr qsizetype mostNamed = 3;
    const QStringList names = programNames(heaviest).mid(0, mostNamed);
    return text("Other programs were using %1%2.", coresText(otherCores.value_or(0)),
                names.isEmpty() ? QString() : ", led by " + names.join(", "));
}

QString HostState::memorySentence() const
{
    QStringList parts;
    if (memoryPressure)
        parts << "pressure " + pressureName(*memoryPressure);
    if (availableBytes)
        parts << sizeText(availableBytes) + " available";
    if (wiredBytes)
        parts << sizeText(wiredBytes) + " wired";
    if (swapBytesPerSecond)
        parts << (*swapBytesPerSecond > 0 ? text("swap traffic %1 MB/s", *swapBytesPerSecond / 1e6)
                                          : "no swap traffic");
    return parts.isEmpty() ? QString() : "Memory: " + parts.join(", ") + '.';
}

HostState stateOf(const Readings& readings)
{
    HostState state;
    state.load = meanOverTime(readings, &HostRecord::load);
    state.otherCores = meanOverTime(readings, &HostRecord::otherCores);
    state.gpuMhz = meanOverTime(readings, &HostRecord::gpuMhz);
    state.gpuWatts = meanOverTime(readings, &HostRecord::gpuWatts);
    state.gpuActive = meanOverTime(readings, &HostRecord::gpuActive);
    state.swapBytesPerSecond = meanOverTime(readings, [](const HostRecord& reading) {
        return reading.swappedBytes
                   ? std::optional(static_cast<double>(*reading.swappedBytes) * 1000 / durationMsOf(reading))
                   : std::nullopt;
    });
    for (const HostRecord* reading : readings) {
        state.memoryPressure = std::max(state.memoryPressure, reading->memoryPressure);
        state.thermalLevel = std::max(state.thermalLevel, reading->thermalLevel);
        state.wiredBytes = std::max(state.wiredBytes, reading->wiredBytes);
        state.serverNice = std::max(state.serverNice, reading->serverNice);
        if (reading->availableBytes && (!state.availableBytes || reading->availableBytes < state.availableBytes))
            state.availableBytes = reading->availableBytes;
    }
    addProcesses(state, readings);
    return state;
}

HostState stateOf(const std::vector<HostRecord>& readings)
{
    Readings all;
    for (const HostRecord& reading : readings)
        all.push_back(&reading);
    return stateOf(all);
}

double busyCores(std::optional<int> machineCores)
{
    return std::clamp(machineCores.value_or(8) / 8.0, 0.5, 1.5);
}

QString coresText(double cores)
{
    return cores < 0.995 ? wholePercentText(cores) + " of a CPU core" : QString::number(cores, 'f', 1) + " CPU cores";
}

QStringList programNames(const std::vector<ProcessReading>& processes)
{
    QStringList names;
    for (const ProcessReading& process : processes) {
        if (!process.name.isEmpty())
            names << oneLine(process.name, 60);
    }
    names.removeDuplicates();
    return names;
}

QString namesByLoad(const std::vector<ProcessReading>& processes)
{
    return namesWith(processes, [](const ProcessReading& process) { return coresText(process.cores.value_or(0)); });
}

QString namesByMemory(const std::vector<ProcessReading>& processes)
{
    return namesWith(processes, [](const ProcessReading& process) { return sizeText(process.memoryBytes); });
}

QString pressureName(int level)
{
    return QStringList{"normal", "warning"}.value(level, "critical");
}

QString thermalName(int level)
{
    return QStringList{"nominal", "moderate", "heavy"}.value(level, "critical");
}

} // namespace twinbench
