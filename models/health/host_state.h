#pragma once

#include "models/records/records.h"
#include <QStringList>

namespace twinbench {

/// A summary of several host readings. Means are weighted by each reading's duration; of pressure and thermal levels,
/// the worst is kept.
struct HostState {
    std::optional<double> load;
    std::optional<double> otherCores;
    /// The other processes that used the most CPU time, the heaviest first.
    std::vector<ProcessReading> heaviest;
    /// The inference servers among the other processes, the one with the most memory first.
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
    /// "Other programs were using 1.9 CPU cores, led by ffmpeg."
    QString loadSentence() const;
    /// Empty if nothing is known of memory.
    QString memorySentence() const;
};

HostState stateOf(const std::vector<const HostRecord*>& readings);
HostState stateOf(const std::vector<HostRecord>& readings);

/// How many cores other processes must use before a machine of this size counts as busy.
double busyCores(std::optional<int> machineCores);

/// "1.9 CPU cores", or "6% of a CPU core".
QString coresText(double cores);
/// In order, and each once however many processes it has.
QStringList programNames(const std::vector<ProcessReading>& processes);

/// "ffmpeg (pid 812, 1.9 CPU cores), …" and "ollama (pid 77, 96.0 GB), …".
QString namesByLoad(const std::vector<ProcessReading>& processes);
QString namesByMemory(const std::vector<ProcessReading>& processes);

QString pressureName(int level);
QString thermalName(int level);

} // namespace twinbench
