#pragma once

#include "models/health/host_state.h"
#include "models/health/probe_series.h"

namespace twinbench {

/// A reading counts as slow ("down") below this share of its reference. The limit is lower without a GPU, because such
/// a machine is often a virtual one, whose speed varies by a quarter with the load on its host.
inline double downRatioOf(const ProbeSeries* compute)
{
    return compute && compute->onGpu ? 0.75 : 0.6;
}

/// The symptoms in a probe, from which its verdict is decided. It holds pointers into the probe, which must outlive it.
struct ProbeSigns {
    explicit ProbeSigns(const ProbeRecord& probe);

    const ProbeRecord& probe;
    HostState host;
    /// GPU telemetry from while the probe loaded only the CPU, and from while it ran the compute series on the GPU.
    HostState gpuAtRest;
    HostState gpuAtWork;
    int samplesAtWork = 0;

    const ProbeSeries* compute = nullptr;
    double downRatio = downRatioOf(compute);
    TraceShape shape = TraceShape::Flat;
    /// Of the erratic series that count towards the verdict, the one with the widest spread. Null if none is erratic.
    const ProbeSeries* erratic = nullptr;
    /// This machine's speeds ÷ the reference's. Compute and bandwidth are the GPU's if those can be compared, else the
    /// CPU's.
    std::optional<double> computeRatio;
    std::optional<double> bandwidthRatio;
    std::optional<double> cpuRatio;
    /// The series with the lowest ratio to its reference.
    const ProbeSeries* slowest = nullptr;
    std::optional<double> slowestRatio;

    /// MLX's matmul on its default device ÷ the same on the CPU.
    std::optional<double> gpuToCpu;
    /// The machine has a GPU, and the work that was meant for it ran on the CPU.
    bool fellBackToCpu = false;
    /// Telemetry reported 0 MHz and 0 mW three times in a row while the GPU was clearly working, which confirms a
    /// wedged clock.
    bool reportsZeroClock = false;
    /// The GPU matmul is under two thirds of the low end of this chip's `ChipBand`.
    bool farBelowBand = false;

    /// The matmul was so much faster than on the CPU that it must have run on the GPU.
    bool clearlyRanOnGpu() const;
    /// Drawing the screen alone can keep a GPU active for most of the time, though at its lowest clock.
    bool isGpuActiveAtRest() const { return gpuAtRest.gpuActive >= 0.5; }
    /// It was active, and its clock or its power shows that to be real work.
    bool isGpuUsedByOthers() const;
    /// It was active, and nothing was read that could tell work from drawing.
    bool mayGpuBeUsedByOthers() const { return isGpuActiveAtRest() && !gpuAtRest.gpuMhz && !gpuAtRest.gpuWatts; }
    bool isBandwidthDown() const { return bandwidthRatio && *bandwidthRatio < downRatio; }
    bool isSlow() const { return slowestRatio && *slowestRatio < downRatio; }
};

/// The readings of `telemetry` that lie wholly inside a series of the probe.
std::vector<const HostRecord*> readingsDuring(const std::vector<HostRecord>& telemetry, const ProbeRecord& probe,
                                              const ProbeSeries& series);

} // namespace twinbench
