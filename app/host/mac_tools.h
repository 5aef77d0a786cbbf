#pragma once

#include "app/host/host_readings.h"

/// What a Mac's own tools tell. Each is run from under `platform::macRoot()`, so that the tests can play a Mac on any
/// system. A tool that is missing, slow or silent leaves its readings unknown.
namespace twinbench::mac {

/// Adds the GPU's cores and the power mode. A played Mac also gets its chip, cores and memory from here.
void describe(MachineIdentity& machine);
std::optional<double> gpuUtilisation();
MemoryCounters memoryByVmStat();
std::vector<ProcessCounters> listProcesses();
QList<platform::RawReading> rawReadings();

/// Whether the tools are scripted ones, which this system's own readings would contradict.
bool isPlayed();

} // namespace twinbench::mac
