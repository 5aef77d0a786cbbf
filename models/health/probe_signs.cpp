#include "models/health/probe_signs.h"

#include "models/health/chip_table.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The speed ratio of the first of these microbenchmarks that can be compared with the reference.
std::optional<double> firstRatio(const ProbeRecord& probe, std::initializer_list<Microbenchmark> microbenchmarks)
{
    for (const Microbenchmark microbenchmark : microbenchmarks) {
        const ProbeSeries* series = findSeries(probe.series, microbenchmark);
        if (series && decidesVerdict(*series) && findComparable(probe.reference.series, *series))
            return speedRatio(*series, probe.reference.series);
    }
    return std::nullopt;
}

void compareSeries(ProbeSigns& signs)
{
    const ProbeRecord& probe = signs.probe;
    signs.computeRatio =
        firstRatio(probe, {Microbenchmark::GpuMatmul, Microbenchmark::ModelPrefill, Microbenchmark::CpuMatmul});
    // A small model's decode rate also depends on the clock, so it stands for memory bandwidth only if neither direct
    // measurement can be compared.
    signs.bandwidthRatio =
        firstRatio(probe, {Microbenchmark::GpuBandwidth, Microbenchmark::CpuBandwidth, Microbenchmark::ModelDecode});
    signs.cpuRatio = firstRatio(probe, {Microbenchmark::CpuMatmul});
    for (const ProbeSeries& series : probe.series) {
        if (!decidesVerdict(series))
            continue;
        const auto ratio = speedRatio(series, probe.reference.series);
        if (ratio && (!signs.slowestRatio || ratio < signs.slowestRatio)) {
            signs.slowest = &series;
            signs.slowestRatio = ratio;
        }
        if (shapeOf(series) == TraceShape::Erratic && (!signs.erratic || spreadOf(series) > spreadOf(*signs.erratic)))
            signs.erratic = &series;
    }
}

void readTelemetry(ProbeSigns& signs)
{
    const ProbeRecord& probe = signs.probe;
    std::vector<const HostRecord*> atRest;
    if (const ProbeSeries* cpu = findSeries(probe.series, Microbenchmark::CpuMatmul))
        atRest = readingsDuring(probe.telemetry, probe, *cpu);
    // Without telemetry from that time, use the first host reading: it was taken before any work, and has the operating
    // system's figure for GPU use.
    if (!stateOf(atRest).gpuActive && !probe.host.empty())
        atRest = {&probe.host.front()};
    signs.gpuAtRest = stateOf(atRest);
    if (!signs.compute || !signs.compute->onGpu)
        return;

    const auto atWork = readingsDuring(probe.telemetry, probe, *signs.compute);
    signs.gpuAtWork = stateOf(atWork);
    int zerosInRow = 0;
    for (const HostRecord* reading : atWork) {
        if (!reading->gpuMhz || !reading->gpuWatts)
            continue;
        ++signs.samplesAtWork;
        zerosInRow = *reading->gpuMhz == 0 && *reading->gpuWatts == 0 ? zerosInRow + 1 : 0;
        signs.reportsZeroClock |= zerosInRow >= 3 && signs.clearlyRanOnGpu();
    }
}

bool ranOnCpuInstead(const ProbeSigns& signs)
{
    const ProbeRecord& probe = signs.probe;
    for (const Microbenchmark microbenchmark : {Microbenchmark::GpuMatmul, Microbenchmark::ModelPrefill}) {
        const ProbeSeries* series = findSeries(probe.series, microbenchmark);
        const ProbeSeries* usual = findSeries(probe.reference.series, microbenchmark);
        if (series && !series->onGpu)
            return probe.machine.hasGpu() || (usual && usual->onGpu);
    }
    if (!signs.gpuToCpu || *signs.gpuToCpu >= 1.25 || signs.gpuAtWork.gpuActive >= 0.5)
        return false;
    // On a small chip, the CPU's matrix unit comes close to a healthy GPU.
    const auto band = chipBand(probe.machine);
    return !(band && band->gflops && medianOf(*signs.compute) >= band->gflops->low);
}

} // namespace

ProbeSigns::ProbeSigns(const ProbeRecord& record) : probe(record), compute(computeSeries(record))
{
    host = stateOf(probe.host);
    host.thermalLevel = std::max(host.thermalLevel, stateOf(probe.telemetry).thermalLevel);
    if (compute)
        shape = shapeOf(*compute);
    const ProbeSeries* onCpu = findSeries(probe.series, Microbenchmark::MlxCpuMatmul);
    if (compute && compute->microbenchmark == Microbenchmark::GpuMatmul) {
        if (onCpu)
            gpuToCpu = medianOf(*compute) / medianOf(*onCpu);
        const auto band = chipBand(probe.machine);
        farBelowBand = band && band->gflops && medianOf(*compute) < band->gflops->low * 2 / 3;
    }
    compareSeries(*this);
    readTelemetry(*this);
    fellBackToCpu = ranOnCpuInstead(*this);
}

bool ProbeSigns::isGpuUsedByOthers() const
{
    // Apple's GPUs draw a desktop at about 340 MHz and 0.3 W, and compute at 1,300 MHz or more.
    constexpr double workingMhz = 900;
    constexpr double workingWatts = 3;
    return isGpuActiveAtRest() && (gpuAtRest.gpuMhz >= workingMhz || gpuAtRest.gpuWatts >= workingWatts);
}

bool ProbeSigns::clearlyRanOnGpu() const
{
    return gpuToCpu >= 1.5;
}

std::vector<const HostRecord*> readingsDuring(const std::vector<HostRecord>& telemetry, const ProbeRecord& probe,
                                              const ProbeSeries& series)
{
    std::vector<const HostRecord*> inside;
    for (const HostRecord& reading : telemetry) {
        const double end = static_cast<double>(probe.startedAt.msecsTo(reading.at)) / 1000;
        if (reading.at.isValid() && !series.endSeconds.empty() && end <= series.endSeconds.back() &&
            end - static_cast<double>(reading.spanMs) / 1000 >= series.startSeconds)
            inside.push_back(&reading);
    }
    return inside;
}

} // namespace twinbench
