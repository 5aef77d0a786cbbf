#pragma once

#include "models/records/records.h"

namespace twinbench {

/// What several host readings say together. Means are weighted by time; levels are the worst.
struct HostState {
    std::optional<double> load;
    std::optional<double> otherCores;
    /// By mean CPU time, the heaviest first.
    std::vector<ProcessReading> heaviest;
    /// By memory, the largest first.
    std::vector<ProcessReading> servers;
    std::optional<int> memoryPressure;
    std::optional<qint64> availableBytes;
    std::optional<qint64> wiredBytes;
    std::optional<double> swapBytesPerSecond;
    std::optional<int> thermalLevel;
    std::optional<short> serverNice;
    std::optional<double> gpuMhz;
    std::optional<double> gpuWatts;
    std::optional<double> gpuActive;

    bool isBusy(std::optional<int> machineCores) const;
    bool isSwapping() const;
    /// "Other processes used 1.90 cores: ffmpeg (pid 812, 1.85 cores)."
    QString loadSentence() const;
    /// Empty if nothing is known of memory.
    QString memorySentence() const;
};

HostState stateOf(const std::vector<const HostRecord*>& readings);
HostState stateOf(const std::vector<HostRecord>& readings);

/// The load of other processes from which a machine with this many cores is busy.
double busyCores(std::optional<int> machineCores);

/// "ffmpeg (pid 812, 1.85 cores), …" and "ollama (pid 77, 96.0 GB), …".
QString namesByLoad(const std::vector<ProcessReading>& processes);
QString namesByMemory(const std::vector<ProcessReading>& processes);

QString pressureName(int level);
QString thermalName(int level);

} // namespace twinbench
