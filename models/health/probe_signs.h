#pragma once

#include "models/health/host_state.h"
#include "models/health/probe_series.h"

namespace twinbench {

/// Below this share of its reference, a reading is down. A machine that is judged by its CPU alone is often a
/// virtual one, whose speed moves by a quarter with its neighbours' load.
inline double downRatioOf(const ProbeSeries* compute)
{
    return compute && compute->onGpu ? 0.75 : 0.6;
}

/// The facts of a probe that verdicts are made of. It points into the probe.
struct ProbeSigns {
    explicit ProbeSigns(const ProbeRecord& probe);

    const ProbeRecord& probe;
    HostState host;
    /// The GPU's readings while only the CPU was probed, and those wholly inside the compute series.
    HostState gpuAtRest;
    HostState gpuAtWork;
    int samplesAtWork = 0;

    const ProbeSeries* compute = nullptr;
    double downRatio = downRatioOf(compute);
    TraceShape shape = TraceShape::Flat;
    /// The widest of the series that decide, if it is erratic.
    const ProbeSeries* erratic = nullptr;
    /// Speeds ÷ the reference's. Compute and bandwidth are the GPU's where that can be compared.
    std::optional<double> computeRatio;
    std::optional<double> bandwidthRatio;
    std::optional<double> cpuRatio;
    /// The series that is furthest below its reference, or least above.
    const ProbeSeries* slowest = nullptr;
    std::optional<double> slowestRatio;

    /// MLX's matmul on its default device ÷ the same on the CPU.
    std::optional<double> gpuToCpu;
    /// The machine has a GPU, and the work that was meant for it ran on the CPU.
    bool fellBack = false;
    /// 0 MHz and 0 mW in three samples in a row, during work that is proven to be on the GPU.
    bool deadTelemetry = false;
    /// Under two thirds of the least that the chip table expects.
    bool farBelowBand = false;

    bool isGpuProven() const;
    bool isGpuTaken() const { return gpuAtRest.gpuActive >= 0.5; }
    bool isBandwidthDown() const { return bandwidthRatio && *bandwidthRatio < downRatio; }
    bool isSlow() const { return slowestRatio && *slowestRatio < downRatio; }
};

/// The readings of `telemetry` that lie wholly inside a series of the probe.
std::vector<const HostRecord*> readingsDuring(const std::vector<HostRecord>& telemetry, const ProbeRecord& probe,
                                              const ProbeSeries& series);

} // namespace twinbench
